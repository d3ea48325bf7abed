- doc: Six proteins in two parts, on a made-up genome
  job:
    Proteins:
      class: File
      path: ../../test-data/proteins.faa.gz
      filetype: fasta.gz
    Gene models:
      class: File
      path: ../../test-data/genes.gff3
      filetype: gff3
    Parts: 2
  outputs:
    Calls:
      asserts:
        - that: has_line_matching
          expression: 'protein\tstart\tend\t.*'
          n: 1
        - that: has_line_matching
          expression: 'P09067\t(18[5-9]|19\d|20[0-4])\t(24\d|25\d|260)\tPF00046\t.*'
        - that: has_line_matching
          expression: 'P01112\t1?\d\t1(5[5-9]|6\d|7[0-4])\tPF00071\t.*'
    Summary:
      asserts:
        - that: has_n_lines
          n: 7
    Calls on the genome:
      asserts:
        - that: has_line_matching
          expression: 'chr1\t7[2-8]\d\t(9[6-9]|10[0-2])\d\tPF00046\|Homeodomain\t\d+\t\+\t.*'
        - that: has_line_matching
          expression: 'chr2\t(1[4-9]|20)\d\t(7[6-9]|8[0-2])\d\tPF00071\|Ras\t\d+\t-\t.*'
    Not placed:
      asserts:
        - that: has_n_lines
          n: 1
    Web page:
      asserts:
        - that: has_text
          text: Homeodomain
