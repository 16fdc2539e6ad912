# The whole stack from conda-forge. In the checkout: micromamba create -f environment.yml
name: turncoat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - anywidget
  - backports.zstd
  - chardet>=7.2
  - dask-core
  - datasets
  - distributed
  - filelock
  - httpx
  - ipykernel
  - jinja2
  - jsonschema
  - jupyter_client
  - jupyterlab
  - matplotlib-base>=3.10
  - nbclient
  - nbformat
  - networkx
  - numpy
  - openai>=1.57.4
  - openpyxl
  - pandas
  - platformdirs
  - polars>=1.30
  - pyarrow
  - rich
  - scikit-learn
  - scipy
  - seaborn
  - tenacity>=9
  - typer>=0.16
  - pip
  - pip:
      - -e .[play]
