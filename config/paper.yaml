# The papers' full sizes, grids, methods and replicate counts, with logo added. Laid over config/config.yaml:
#   snakemake estimate --configfile config/paper.yaml
#   snakemake --configfile config/paper.yaml --profile slurm
# Dahl et al. used GEUVADIS: add `--config background=geuvadis` to download it.

outdir: results/paper
samples: 375
genes: 13120
replicates: 250
methods:
  - oracle
  - none
  - pca
  - pca-supervised
  - peer
  - peer-supervised
  - sva-unsupervised
  - sva
  - smartsva
  - leapp
  - ice
  - ice-reml
  - logo
  - logo-dense
  - logo-auto

experiments:
  local:
    replicates: 1000
  small:
    grid: {rho2: [0, 0.129, 0.257, 0.386, 0.514, 0.643, 0.771, 0.9]}
  replication:
    grid: &replication-grid {sigma_u2: [0, 0.129, 0.257, 0.386, 0.514, 0.643, 0.771]}
  replication-code:
    grid: *replication-grid
  isva:
    replicates: 100

  # The papers give no replicate counts for these.
  best-practice:
    replicates: 50
  k:
    replicates: 50
  counts:
    genes: 13120
    replicates: 100
  aligned:
    replicates: 50
  growth:
    replicates: 50
    grid: {samples: [94, 188, 375, 750]}
  one-gene:
    replicates: 50
  sva-rounds:
    replicates: 50
  isva-mismeasured:
    replicates: 100
  stress:
    replicates: 50
