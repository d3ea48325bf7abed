- doc: The relatives of ubiquitin make a motif that finds SUMO and UFM1, and not myoglobin
  job:
    Query:
      class: File
      path: ../../test-data/ubiquitin.faa
      filetype: fasta
    Database:
      class: File
      path: ../../test-data/relatives.faa
      filetype: fasta
    Proteins:
      class: File
      path: ../../test-data/relatives.faa
      filetype: fasta
  outputs:
    Assessment:
      asserts:
        - that: has_text
          text: "ubiquitin: a motif of"
    Calls:
      asserts:
        - that: has_line_matching
          expression: 'P63165\t\d+\t\d+\tubiquitin\t.*'
        - that: has_line_matching
          expression: 'P61960\t\d+\t\d+\tubiquitin\t.*'
        - that: not_has_text
          text: P02144
    Web page of the hits:
      asserts:
        - that: has_text
          text: Small ubiquitin-related modifier 1
