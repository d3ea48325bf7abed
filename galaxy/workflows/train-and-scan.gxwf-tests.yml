- doc: Eight SH3 domains find those of LCK and GRB2, under a name that a shell would expand
  job:
    Examples:
      class: File
      path: ../../test-data/sh3.faa
      filetype: fasta
    Motif name: Ann's "SH3" $(echo x)
    Proteins:
      class: File
      path: ../../test-data/proteins.faa
      filetype: fasta
  outputs:
    Calls:
      asserts:
        - that: has_line_matching
          expression: 'P06239\t[67]\d\t1(0\d|1\d|2[0-2])\t\S+\tAnn''s "SH3" \$\(echo x\)\t.*'
        - that: has_line_matching
          expression: 'P62993\t1?\d\t[45]\d\t.*'
        - that: has_line_matching
          expression: 'P62993\t1(5[3-9]|6\d|7[0-3])\t2[01]\d\t.*'
        - that: not_has_text
          text: P01112
    Tracks:
      element_tests:
        Ann%27s_SH3_%24%28echo_x%29:
          asserts:
            - that: has_line_matching
              expression: 'P06239\t\d+\t509\t-?\d+\.\d+'
    Web page:
      asserts:
        - that: has_text
          text: $(echo x)
