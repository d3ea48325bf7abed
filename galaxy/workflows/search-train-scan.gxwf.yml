class: GalaxyWorkflow
label: Search with one sequence, train cavscan on the hits, then scan
doc: Finds the relatives of one sequence, learns a motif from the significant ones, and finds that in other proteins.
license: MIT
creator:
  - class: Organization
    name: The cavscan contributors
inputs:
  Query:
    type: data
    format: [fasta, fasta.gz]
    doc: One domain or motif.
  Database:
    type: data
    format: [fasta, fasta.gz]
    doc: The proteins in which to look for examples.
  Proteins:
    type: data
    format: [fasta, fasta.gz]
    doc: The proteins to scan with the motif.
outputs:
  Database index:
    outputSource: Index/index
  Hits:
    outputSource: Search/tsv
  Web page of the hits:
    outputSource: Report/report
  Dictionary:
    outputSource: Train/dictionary
  Assessment:
    outputSource: Train/assessment
  Calls:
    outputSource: Scan/tsv
steps:
  Index:
    doc: Embeds the database, which later searches can reuse.
    tool_id: cavscan_index
    tool_version: 0.8.0+galaxy0
    in:
      proteins: Database
    state:
      model: facebook/esm2_t12_35M_UR50D
  Search:
    doc: Aligns the significant hits that span most of the query.
    tool_id: cavscan_search
    tool_version: 0.8.0+galaxy0
    in:
      queries: Query
      database|targets: Index/index
    state:
      database:
        source: history
      model: facebook/esm2_t12_35M_UR50D
      iterations: 3
      formats: [tsv, stockholm]
      thresholds:
        evalue: 0.01
        query_coverage: 0.7
  Report:
    doc: Draws the hits along the query.
    tool_id: cavscan_report
    tool_version: 0.8.0+galaxy0
    in:
      calls: Search/tsv
  Train:
    doc: Makes a dictionary of the hits, and tells which of them look unlike the rest.
    tool_id: cavscan_train
    tool_version: 0.8.0+galaxy0
    in:
      fasta: Search/stockholm
    state:
      model: facebook/esm2_t12_35M_UR50D
  Scan:
    doc: Looks for the motif in the proteins.
    tool_id: cavscan_scan
    tool_version: 0.8.0+galaxy0
    in:
      proteins: Proteins
      dictionary|files: Train/dictionary
    state:
      model: facebook/esm2_t12_35M_UR50D
      dictionary:
        source: history
      formats: [tsv]
