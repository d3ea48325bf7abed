class: GalaxyWorkflow
label: Train cavscan on my examples, then scan
doc: Learns a motif from a few examples, finds it in proteins and writes a report.
license: MIT
creator:
  - class: Organization
    name: The cavscan contributors
inputs:
  Examples:
    type: data
    format: [fasta, fasta.gz, stockholm]
    doc: Instances of one motif, aligned or not.
  Motif name:
    type: string
    doc: What to call the motif.
  Proteins:
    type: data
    format: [fasta, fasta.gz]
    doc: The proteins to search.
outputs:
  Dictionary:
    outputSource: Train/dictionary
  Assessment:
    outputSource: Train/assessment
  Calls:
    outputSource: Scan/tsv
  Calls as BED:
    outputSource: Scan/bed
  Tracks:
    outputSource: Scan/bedgraphs
  Web page:
    outputSource: Report/report
steps:
  Train:
    doc: Makes a dictionary of the motif.
    tool_id: cavscan_train
    tool_version: 0.8.0+galaxy0
    in:
      fasta: Examples
      name: Motif name
  Scan:
    doc: Looks for it in the proteins.
    tool_id: cavscan_scan
    tool_version: 0.8.0+galaxy0
    in:
      proteins: Proteins
      dictionary|files: Train/dictionary
    state:
      dictionary:
        source: history
      formats: [tsv, bed]
      tracks:
        kind: tracks
  Report:
    doc: Draws the calls over their tracks.
    tool_id: cavscan_report
    tool_version: 0.8.0+galaxy0
    in:
      calls: Scan/tsv
      proteins: Proteins
      tracks: Scan/bedgraphs
