class: GalaxyWorkflow
label: Compare assemblies with cavscan
doc: Finds the genes of assemblies and their Pfam families, and gives a table of families by genome and its heatmap.
license: MIT
creator:
  - class: Organization
    name: The cavscan contributors
inputs:
  Assemblies:
    type: collection
    collection_type: list
    format: [fasta, fasta.gz]
    doc: The contigs of each genome. An element's name becomes that of its column.
  Genes:
    type: string
    default: prokaryote
    restrictions: [prokaryote, meta, transcripts, frames]
    doc: How to find the proteins. Choose meta for metagenomes, plasmids, phages and other short assemblies.
  Groups:
    type: data
    format: [tabular, csv, txt]
    optional: true
    doc: Each genome's name and its group, of which there are two. With it, enrichment is tested too.
outputs:
  Calls:
    outputSource: Scan/tsv
  Families by genome:
    outputSource: Tally/counts
  Heatmap:
    outputSource: Tally/heatmap
steps:
  Scan:
    doc: Finds the genes of each assembly, and scans their proteins.
    tool_id: cavscan_scan
    tool_version: 0.8.0+galaxy0
    in:
      proteins: Assemblies
      genes: Genes
    state:
      formats: [tsv]
  Tally:
    doc: Counts the proteins of each family in each genome.
    tool_id: cavscan_tally
    tool_version: 0.8.0+galaxy0
    in:
      calls: Scan/tsv
      groups: Groups
    state:
      figure: png
