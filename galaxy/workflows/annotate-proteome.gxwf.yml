class: GalaxyWorkflow
label: Annotate a proteome with cavscan
doc: Finds Pfam families in proteins, in parallel, maps them onto the genome and writes a report.
license: MIT
creator:
  - class: Organization
    name: The cavscan contributors
inputs:
  Proteins:
    type: data
    format: [fasta, fasta.gz]
    doc: The proteome.
  Gene models:
    type: data
    format: [gff3, gff3.gz, gtf, gtf.gz]
    doc: The annotation that the proteins came from.
  Parts:
    type: int
    default: 8
    doc: The number of scans to run side by side.
outputs:
  Calls:
    outputSource: Gather calls/gathered
  Summary:
    outputSource: Gather summaries/gathered
  Calls on the genome:
    outputSource: Project/bed
  Calls on the genome as GFF3:
    outputSource: Project/gff3
  Not placed:
    outputSource: Project/unplaced
  Web page:
    outputSource: Report/report
steps:
  Split:
    doc: Checks the proteins and cuts them into parts of equal work.
    tool_id: cavscan_split
    tool_version: 0.8.0+galaxy0
    in:
      proteins: Proteins
      parts: Parts
    out:
      fastas:
        hide: true
  Scan:
    doc: Scans each part. A small part alone can look like DNA, and the split has checked the whole.
    tool_id: cavscan_scan
    tool_version: 0.8.0+galaxy0
    in:
      proteins: Split/fastas
    state:
      formats: [tsv, summary]
      reading:
        allow_dna: true
    out:
      tsv:
        hide: true
      summary:
        hide: true
  Gather calls:
    doc: Joins the parts' calls.
    tool_id: cavscan_gather
    tool_version: 0.8.0+galaxy0
    in:
      parts: Scan/tsv
    state:
      kind: tsv
  Gather summaries:
    doc: Joins the parts' summaries.
    tool_id: cavscan_gather
    tool_version: 0.8.0+galaxy0
    in:
      parts: Scan/summary
    state:
      kind: summary
  Project:
    doc: Finds the bases that encode each call.
    tool_id: cavscan_project
    tool_version: 0.8.0+galaxy0
    in:
      calls: Gather calls/gathered
      genes: Gene models
      proteins: Proteins
  Report:
    doc: Draws the calls.
    tool_id: cavscan_report
    tool_version: 0.8.0+galaxy0
    in:
      summary: Gather summaries/gathered
      calls: Gather calls/gathered
      proteins: Proteins
