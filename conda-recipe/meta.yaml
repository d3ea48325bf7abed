{% set name = "cavscan" %}
{% set version = "0.8.0" %}

package:
  name: {{ name }}
  version: {{ version }}

source:
  # docs/release.md tells what takes the place of these two in Bioconda's copy.
  url: {{ environ["CAVSCAN_SOURCE_URL"] }}
  sha256: {{ environ["CAVSCAN_SOURCE_SHA256"] }}

build:
  number: 0
  skip: true  # [py < 311]
  script: {{ PYTHON }} -m pip install . --no-deps --no-build-isolation --no-cache-dir -vv
  entry_points:
    - cavscan = cavscan.cli:main
  run_exports:
    - {{ pin_subpackage(name, max_pin="x.x") }}

requirements:
  build:
    - {{ compiler('c') }}
    - {{ stdlib('c') }}
  host:
    - python
    - pip
    - setuptools >=68
  run:
    - python
    - biopython >=1.83
    - huggingface_hub >=0.24
    - logomaker >=0.8.6
    - matplotlib-base >=3.8
    - numpy >=1.26
    - pandas >=2
    - python-zlib-ng >=0.4
    - pyyaml >=6
    - safetensors >=0.4
    - scikit-learn >=1.4
    - scipy >=1.11
    - tenacity >=8.3
    - threadpoolctl >=3.1
    - tqdm >=4.60
    - xopen >=2
  # Only Bioconda has this one, and its copy of the recipe moves it to `run`: see docs/release.md.
  run_constrained:
    - pyrodigal >=3.5

test:
  imports:
    - cavscan.native
    - cavscan.scan
    - cavscan.discover
    - cavscan.search
    - cavscan.train
  commands:
    - cavscan --version | grep -Fx "cavscan {{ version }}"
    - cavscan-scan --help
    - cavscan info --search SH2 | grep PF00017

about:
  license: MIT
  license_family: MIT
  license_file:
    - LICENSE
    - NOTICE
  summary: Find motifs and domains in proteins with a language model and concept activation vectors

extra:
  additional-platforms:
    - linux-aarch64
    - osx-arm64
  identifiers:
    - doi:10.48550/arXiv.2511.21614
