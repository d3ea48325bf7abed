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
          expression: 'P09067\t19[2-8]\t(24[89]|25[0-4])\tPF00046\t.*'
        - that: has_line_matching
          expression: 'P01112\t[2-8]\t16[1-7]\tPF00071\t.*'
    Summary:
      asserts:
        - that: has_n_lines
          n: 7
    Calls on the genome:
      asserts:
        - that: has_line_matching
          expression: 'chr1\t7(4[3-9]|5\d|6[01])\t(98[4-9]|99\d|100[0-2])\tPF00046\|Homeodomain\t\d+\t\+\t.*'
        - that: has_line_matching
          expression: 'chr2\t1(69|7\d|8[0-7])\t(789|79\d|80[0-7])\tPF00071\|Ras\t\d+\t-\t.*'
    Not placed:
      asserts:
        - that: has_n_lines
          n: 1
    Web page:
      asserts:
        - that: has_text
          text: Homeodomain
