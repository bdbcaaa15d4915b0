# The libraries of the workflow's jobs, under `--sdm conda`. ccbench itself comes from the install that runs Snakemake.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:  # the floors of pyproject.toml; conda-forge's NumPy, pandas and others are older
      - annotated-types>=0.9.0
      - formulaic>=1.2.2
      - jinja2>=3.1.6
      - joblib>=1.6.0
      - matplotlib>=3.11.2
      - numpy>=2.6.0
      - pandas>=3.1.2
      - pooch>=1.9.0
      - psutil>=7.2.2
      - pyarrow>=27.0.0
      - pydantic>=2.14.4
      - python-calamine>=0.12.0
      - pyyaml>=6.0.5
      - rdata>=1.1.0
      - requests>=2.34.2
      - rich>=15.0.0
      - scipy>=1.18.1
      - threadpoolctl>=3.8.0
