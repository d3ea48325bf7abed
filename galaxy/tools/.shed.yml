name: cavscan
owner: iuc
description: Find domains and motifs in proteins with a language model
long_description: |
  cavscan finds domains and motifs in proteins with ESM-2 and a dictionary of concept activation vectors.
  It finds the remote relatives of a sequence, learns motifs from a few examples, from HMMs or without labels,
  maps calls onto the genome, and compares them with HMMER's.
type: unrestricted
categories:
  - Sequence Analysis
  - Proteomics
auto_tool_repositories:
  name_template: "{{ tool_id }}"
  description_template: "Wrapper for {{ tool_name }}"
suite:
  name: suite_cavscan
  description: Find domains and motifs in proteins with a language model
