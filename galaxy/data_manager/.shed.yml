name: data_manager_cavscan
owner: iuc
description: Install ESM-2 weights and dictionaries for cavscan
long_description: |
  Fills the huggingface and cavscan_dictionaries data tables, and checks the SHA-256 of what it installs.
type: unrestricted
categories:
  - Data Managers
