# The run that the docs report: both papers at their matrix sizes, each method at its best, and the scoreboard.
#   snakemake --configfile config/paper.yaml config/published.yaml
#   python scripts/publish.py results/published
# It takes under four core-hours, and downloads the scoreboard's public data.
#
# The replicate counts were fixed before the run, from the means and spreads of pilots with seed 0.
# `more_replicates` goes to the fits behind claims that were near their limit there.

run:
  [best-practice, k, counts, aligned, stress, real, theory, local, global, correlated, small, small-k, replication,
   replication-code, growth, one-gene, sva-rounds, isva, global-scanb, correlated-scanb, default, default-counts]
outdir: results/published
seed: 1
formats: [png]

real:
  draws: 20
  tasks:
    - all
    - {name: er-20, data: breast_tcga, test: er, draw: [{samples: 20, where: {er: 0}}, {samples: 20, where: {er: 1}}]}
methods:  # the scoreboard's. The default moderates variances, so the rivals that can are given that too
  - logo-auto
  - logo-total
  - logo
  - none
  - {name: none, label: none-moderated, options: &moderated {moderated: true}}
  - voom
  - voom-svaseq
  - sva
  - {name: sva, label: sva-moderated, options: *moderated}
  - {name: smartsva, label: smartsva-moderated, options: *moderated}
  - {name: isva, label: isva-moderated, options: *moderated}
  - {name: dsva, label: dsva-moderated, options: *moderated}
  - {name: pca, label: pca-moderated, options: *moderated}
  - {name: peer, label: peer-moderated, options: *moderated}
  - leapp
  - ice-reml
  - cate
  - bcconf
  - lfmm
  - mouthwash
  - {name: ruv2, label: ruv2-moderated, options: *moderated}
  - {name: ruv4, label: ruv4-moderated, options: *moderated}
  - ruvinv
  - ruvrinv

theory: {replicates: 30}

experiments:
  best-practice:
    replicates: 6  # for PEER and ISVA, which at this size and K take twice as long as the rest together
    more_replicates:
      - replicates: 20
        methods:
          [oracle, none, pca, pca-supervised, sva, smartsva, dsva, leapp, ice-reml, cate, bcconf, ruv4, ruvrinv, lfmm,
           mouthwash, logo, logo-auto, none (genomic_control=True), pca (genomic_control=True),
           pca-supervised (genomic_control=True), sva (genomic_control=True), smartsva (genomic_control=True),
           dsva (genomic_control=True), leapp (genomic_control=True), ice-reml (genomic_control=True),
           cate (genomic_control=True), bcconf (genomic_control=True), ruv4 (genomic_control=True),
           ruvrinv (genomic_control=True)]
      - {replicates: 100, where: {recipe: isva}}
  k:
    replicates: 8
    methods: [oracle, pca, sva, smartsva, dsva, leapp, lfmm, logo]
    grid: {k: [2, 5, 12, 20, 32, 50]}
  counts:
    replicates: 20
    methods:
      [oracle, none, voom, voom-svaseq, pca, sva, smartsva, dsva, leapp, ice-reml, cate, bcconf, lfmm, mouthwash, ruv4,
       ruvinv, ruvrinv, logo, logo-auto]
    figures:
      counts:
        methods: [oracle, voom, voom-svaseq, pca, sva, dsva, leapp, cate, bcconf, lfmm, mouthwash, logo, logo-auto]
  aligned:
    replicates: 5
    methods: &strongest [oracle, none, smartsva, dsva, leapp, ice-reml, lfmm, ruv4, logo, logo-auto]
    grid: {alignment: [0, 0.9]}
  stress:
    replicates: 5
    more_replicates:
      - {replicates: 40, where: {samples: [20, 300]}}
    methods: *strongest
    grid: {k: auto}

  local:
    replicates: 30
    more_replicates:
      - {replicates: 500, methods: [none, pca, pca-supervised, sva]}
      - {replicates: 250, methods: [peer], where: {gene_share: [0, 0.3]}}
      - {replicates: 150, methods: [peer-supervised], where: {gene_share: [0, 0.9]}}
      - {replicates: 150, methods: [ice, ice-reml], where: {gene_share: [0.3, 0.6, 0.9]}}
  global:
    replicates: 14
    more_replicates:
      - {replicates: 50, methods: [oracle]}
      - replicates: 50
        methods: [pca, peer, sva-unsupervised]
        where: {sigma_x2: 0.01, causal_fraction: 0.1, k: [10, 20]}
    methods: &dahl
      [oracle, none, pca, pca-supervised, peer, peer-supervised, sva-unsupervised, sva, smartsva, leapp, ice, ice-reml,
       logo, logo-dense, logo-auto]
  correlated:
    replicates: 12
    more_replicates:
      - {replicates: 30, methods: [pca, pca-supervised, peer, sva-unsupervised], where: {rho2: 0}}
      - {replicates: 50, methods: [peer-supervised], where: {sigma_u2: 0.01, rho2: 0.129}}
      - replicates: 90
        methods: [none, pca, pca-supervised, peer, peer-supervised, sva-unsupervised, sva, smartsva]
        where: {sigma_u2: 0.01, rho2: 0.257}
      - replicates: 50
        methods: [leapp, peer-supervised, sva, smartsva]
        where: {sigma_u2: 0.03, rho2: [0.129, 0.257, 0.386, 0.514, 0.643]}
    methods: *dahl
  small:
    replicates: 8
    methods: *dahl
  small-k:
    replicates: 100
    more_replicates:
      - {replicates: 4000, methods: [sva], where: {rho2: 0.514, k: [1, 2]}}
  replication:
    replicates: 8
    more_replicates:
      - &baseline {replicates: 90, methods: [smartsva, peer-supervised], where: {sigma_x2: 0.01}}
      - &unsupervised
        replicates: 20
        methods: [pca, peer, sva-unsupervised]
        where: {sigma_x2: 0.01, sigma_u2: [0.514, 0.643, 0.771]}
      - {replicates: 20, methods: [peer-supervised], where: {sigma_x2: 0.1, causal_fraction: 0.1, rho2: 0.25, sigma_u2: 0.514}}
      - {replicates: 150, methods: [pca], where: {sigma_x2: 0.1, causal_fraction: 0.1, sigma_u2: 0.514}}
  replication-code:
    replicates: 8
    more_replicates:
      - *baseline
      - *unsupervised
      - {replicates: 200, methods: [sva], where: {sigma_x2: 0.01, sigma_u2: 0.257}}
    methods: [none, pca, pca-supervised, peer, peer-supervised, sva-unsupervised, sva, smartsva]
  growth:
    replicates: 5
    more_replicates:
      - {replicates: 80, methods: [pca], where: {samples: [94, 750]}}
    methods: [oracle, none, pca, logo]
  one-gene:
    replicates: 20
    methods: [pca]
  sva-rounds:
    replicates: 14
    methods: [{name: sva, label: sva-50, options: {iterations: 50}}, smartsva]

  global-scanb:
    title: Figure 3 on SCAN-B breast tumours
    background: breast_scanb
    replicates: 10
    methods: [pca, sva, smartsva, peer-supervised]
    grid: {x: genotype, k: 10}
    panels:
      - {label: "Small, sparse effect", sigma_x2: 0.01, causal_fraction: 0.1}
      - {label: "Small, dense effect", sigma_x2: 0.01, causal_fraction: 0.95}
      - {label: "Large, sparse effect", sigma_x2: 0.25, causal_fraction: 0.1}
  correlated-scanb:
    background: breast_scanb
    replicates: 5
    methods: *dahl
    grid: {sigma_u2: [0.01, 0.1], rho2: [0, 0.129, 0.257, 0.514, 0.771], k: 12}
    figures:
      dahl-fig4-scanb: {title: Dahl Figure 4 on SCAN-B breast tumours}

  default:
    title: The default's two readings, on SCAN-B breast tumours
    background: breast_scanb
    genes: 2000
    replicates: 40
    more_replicates:
      - {replicates: 200, where: {samples: [6, 12, 20, 40, 100]}}
    methods: [none, logo, logo-auto]
    panels:
      - {label: "3 v 3, large effects", samples: 6, x: groups, sigma_x2: 0.1}
      - {label: "6 v 6, large effects", samples: 12, x: groups, sigma_x2: 0.1}
      - {label: 20 samples, samples: 20}
      - {label: 100 samples, samples: 100}
      - {label: "100 samples, 95% of genes respond", samples: 100, causal_fraction: 0.95}
      - {label: 375 samples}
      - {label: "375 samples, large effects", sigma_x2: 0.25}
      - {label: "20 samples, confounder at ρ² = 0.39", samples: 20, sigma_u2: 0.1, rho2: 0.386}
      - {label: "40 samples, confounder at ρ² = 0.39", samples: 40, sigma_u2: 0.1, rho2: 0.386}
      - {label: "100 samples, confounder at ρ² = 0.39", samples: 100, sigma_u2: 0.1, rho2: 0.386}
      - {label: "375 samples, confounder at ρ² = 0.39", sigma_u2: 0.1, rho2: 0.386}
      - {label: "375 samples, weak confounder at ρ² = 0.39", sigma_u2: 0.01, rho2: 0.386}
      - {label: "100 samples, confounder at ρ² = 0.77", samples: 100, sigma_u2: 0.1, rho2: 0.771}
  default-counts:
    title: The default against voom, on thinned counts of cell lines
    background: lcl_montgomery_pickrell
    replicates: 100
    methods: [voom, logo-auto]
    grid: {recipe: counts, x: groups, samples: [6, 20]}
