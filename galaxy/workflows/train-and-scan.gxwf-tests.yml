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
          expression: 'P06239\t(6[5-9]|7[01])\t1(09|1[0-5])\t\S+\tAnn''s "SH3" \$\(echo x\)\t.*'
        - that: has_line_matching
          expression: 'P62993\t[2-8]\t(4[6-9]|5[0-2])\t.*'
        - that: has_line_matching
          expression: 'P62993\t16[0-6]\t20[3-9]\t.*'
        - that: has_n_lines
          n: 4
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
