# The whole stack from conda-forge. In the checkout: micromamba create -f environment.yml
name: turncoat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - anywidget
  - chardet>=7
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
  - openai
  - openpyxl
  - pandas
  - platformdirs
  - polars>=1.30
  - pyarrow
  - rich
  - scikit-learn
  - scipy
  - seaborn
  - tenacity
  - typer
  - pip
  - pip:
      - -e .[play]
