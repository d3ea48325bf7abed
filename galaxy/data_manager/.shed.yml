name: data_manager_cavscan
owner: iuc
description: Install ESM-2 weights, dictionaries and Swiss-Prot for cavscan
long_description: |
  Fills the huggingface, cavscan_dictionaries and cavscan_indexes data tables, and checks what it installs.
type: unrestricted
categories:
  - Data Managers
