- doc: Three made-up assemblies of a few genes
  job:
    Assemblies:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: a, path: ../../test-data/assembly-a.fna, filetype: fasta}
        - {class: File, identifier: b, path: ../../test-data/assembly-b.fna, filetype: fasta}
        - {class: File, identifier: c, path: ../../test-data/assembly-c.fna, filetype: fasta}
    Genes: meta
  outputs:
    Families by genome:
      asserts:
        - that: has_line_matching
          expression: 'family\tname\tdescription\ta\tb\tc'
        - that: has_line_matching
          expression: 'PF00085\t.*\t1\t2\t1'
        - that: has_line_matching
          expression: 'PF01546\t.*\t1\t0\t0'
    Heatmap:
      asserts:
        - that: has_size
          min: 10000
