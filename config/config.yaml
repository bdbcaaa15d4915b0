# The quick benchmark: every experiment, on small matrices and with few replicates, in about five minutes.
# Change it with `--config key=value`, or lay a file of your own over it with `--configfile`.
# config/paper.yaml has the papers' full sizes. docs/config.md lists every key.

# What to run: `all`, or a list of names from `experiments` below, `theory`, `studies` and `qtl-scan`.
# `run: [real]` scores `methods` on real studies with a known answer. It downloads them, so `all` leaves it out.
run: all

outdir: results
seed: 0

# These apply to every experiment that does not set its own.
background: synthetic  # or `geuvadis` (downloaded), `noise`, or the path of a genes x samples matrix
samples: 100
genes: 1500
replicates: 5
methods:  # `ccbench methods` lists them. With options: {name: sva, label: sva-50, options: {iterations: 50}}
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
  - cate
  - logo
  - logo-dense
  - logo-auto

# For every figure; a figure can set its own. PNG is always written, for the report.
formats: [png, pdf]
colours: {}  # for example {pca: "#0072B2"}

# An experiment crosses the lists in its `grid`, once for each of its `panels`.
# One with no `figures` gets a figure under its own name.
experiments:
  best-practice:
    title: Each method at its best
    methods:
      - oracle
      - none
      - {name: none, options: &control {genomic_control: true}}
      - pca
      - {name: pca, options: *control}
      - pca-supervised
      - {name: pca-supervised, options: *control}
      - peer
      - {name: peer, options: *control}
      - peer-supervised
      - {name: peer-supervised, options: *control}
      - sva
      - {name: sva, options: *control}
      - smartsva
      - {name: smartsva, options: *control}
      - isva
      - {name: isva, options: *control}
      - dsva
      - {name: dsva, options: *control}
      - leapp
      - {name: leapp, options: *control}
      - ice-reml
      - {name: ice-reml, options: *control}
      - cate
      - {name: cate, options: *control}
      - bcconf
      - {name: bcconf, options: *control}
      - ruv4
      - {name: ruv4, options: *control}
      - ruvrinv
      - {name: ruvrinv, options: *control}
      - lfmm  # has genomic control of its own
      - mouthwash
      - logo
      - logo-auto
    grid: {k: auto}
    panels:
      - {label: "Small, sparse effect", x: genotype}
      - {label: "Small, dense effect", x: genotype, causal_fraction: 0.95}
      - {label: "Large, sparse effect", x: genotype, sigma_x2: 0.25}
      - {label: "Weak confounder, ρ² = 0.26", sigma_u2: 0.01, rho2: 0.257}
      - {label: "Weak confounder, ρ² = 0.77", sigma_u2: 0.01, rho2: 0.771}
      - {label: "Strong confounder, ρ² = 0.26", sigma_u2: 0.1, rho2: 0.257}
      - {label: "Strong confounder, ρ² = 0.77", sigma_u2: 0.1, rho2: 0.771}
      - {label: ISVA's simulation, recipe: isva, ratio: 4, background: noise, samples: 50, genes: 2000}
    figures:
      overview:
        kind: overview
        title: "Each method at its best: K chosen from the data, with and without genomic control"
      best-practice:
        title: Each method at its best, setting by setting
        caption: >-
          The settings behind the overview: Dahl's Figure 3, four cells of Figure 4, and ISVA's simulation.
          Power at a true false positive rate judges the ranking of genes alone, whatever the p-values' scale.
        rows: [fpr, tpr, tpr_matched]

  k:
    title: How much K matters
    methods: [oracle, pca, sva, smartsva, dsva, leapp, cate, lfmm, logo]
    grid: {k: [2, 5, 12, 20, 32]}
    panels:
      - {label: "Weak confounder, ρ² = 0.51", sigma_u2: 0.01, rho2: 0.514}
      - {label: "Strong confounder, ρ² = 0.51", sigma_u2: 0.1, rho2: 0.514}
    figures:
      k:
        title: False positives and power against K
        caption: >-
          Two cells of Dahl's Figure 4, which has K = 12. A method that looks bad at one K may be good at
          another; logo has no K.
        rows: [inflation, tpr]

  local:
    title: One causal gene in white noise
    background: noise
    replicates: 12
    methods: [none, ice, ice-reml, logo, logo-dense, pca, peer, pca-supervised, peer-supervised, sva, sva-unsupervised]
    grid: {recipe: local, gene_share: [0, 0.3, 0.6, 0.9], k: [1, 20]}
    fit_k: 40  # estimate 40 factors once, and adjust for the first K
    figures:
      dahl-fig2:
        kind: ks
        title: "Dahl Figure 2: one causal gene in white noise"
        caption: >-
          Each dataset gives one KS test that its null genes' p-values are too small. A calibrated method follows
          the diagonal; a curve below it means false positives, and one above it a conservative test.

  global:
    title: A global effect
    grid: {x: genotype, k: [1, 2, 5, 10, 20]}
    panels: &global-panels
      - {label: "Small, sparse effect", sigma_x2: 0.01, causal_fraction: 0.1}
      - {label: "Small, dense effect", sigma_x2: 0.01, causal_fraction: 0.95}
      - {label: "Large, sparse effect", sigma_x2: 0.25, causal_fraction: 0.1}
    figures:
      dahl-fig3:
        title: "Dahl Figure 3: a global effect, with no confounder added"
        caption: >-
          x is independent of the background, so a line above the dotted level shows false positives that the
          correction itself made. See how they grow with K, and what each method pays in power.
      dahl-s4:
        title: "Dahl Figure S4: Figure 3 at q < 0.01"
        caption: A q-value promises a false discovery proportion, so the middle row holds the nominal level.
        threshold: q=0.01
        rows: [fpr, fdp, tpr]
      dahl-s5:
        title: "Dahl Figure S5: Figure 3 at p < 0.001"
        caption: See whether the same methods fail further out in the tail.
        threshold: p=0.001

  correlated:
    title: A confounder correlated with x
    grid: &correlated-grid
      sigma_x2: 0.01
      causal_fraction: 0.1
      sigma_u2: [0.01, 0.03, 0.1]
      rho2: [0, 0.129, 0.257, 0.386, 0.514, 0.643, 0.771, 0.9]
      k: 12
    figures:
      dahl-fig4:
        title: "Dahl Figure 4: a confounder correlated with x"
        caption: >-
          Left to right the confounder grows stronger. A weak one is the hardest to estimate, so look at the top
          left for the methods that stay on the dotted level as its correlation with x rises.
      dahl-s6:
        title: "Dahl Figure S6: Figure 4 at q < 0.01"
        caption: A q-value promises a false discovery proportion, so the middle row holds the nominal level.
        threshold: q=0.01
        rows: [fpr, fdp, tpr]
      dahl-s7:
        title: "Dahl Figure S7: Figure 4 at p < 0.001"
        caption: See whether the same methods fail further out in the tail.
        threshold: p=0.001
      dahl-s8:
        kind: runtime
        title: "Dahl Figure S8: time per dataset"
        caption: >-
          CPU time of our versions, fit and test together. The paper reports 1 to 5 minutes for the two-step
          methods, about 10 for ICE and 2 hours for LEAPP, at 375 x 13,120.

  small:
    title: A small study
    samples: 20
    genes: 1000
    grid:
      <<: *correlated-grid
      rho2: [0, 0.257, 0.514, 0.771]
    figures:
      dahl-s9:
        title: "Dahl Figure S9: Figure 4 in a small study"
        caption: With 20 samples every method has little power. See whether SVA's inflation goes away with it.

  small-k:
    title: A small study, across K
    samples: 20
    genes: 1000
    methods: [oracle, none, sva, logo]
    grid: {sigma_u2: 0.1, rho2: [0.514, 0.771], k: [1, 2, 5, 12]}
    figures:
      dahl-s9-k:
        title: "Dahl Figure S9 across K, which the paper does not state"
        caption: The paper reports about 10 times nominal for SVA at ρ² = 0.5. Its code would read that as 0.71.
        rows: [inflation]

  replication:
    title: False positives that replicate
    methods: &replication-methods
      [oracle, none, pca, pca-supervised, peer, peer-supervised, sva-unsupervised, sva, smartsva, leapp, logo, logo-dense]
    grid: &replication-grid {split: true, sigma_u2: [0, 0.257, 0.771], k: 12}
    panels:
      - {label: Baseline, sigma_x2: 0.01, causal_fraction: 0.1, rho2: 0.25}
      - {label: Large effect, sigma_x2: 0.1, causal_fraction: 0.1, rho2: 0.25}
      - {label: "Large effect, ρ² = 0", sigma_x2: 0.1, causal_fraction: 0.1, rho2: 0}
      - {label: "Large, dense effect", sigma_x2: 0.1, causal_fraction: 0.9, rho2: 0.25}
    figures:
      dahl-fig5:
        title: "Dahl Figure 5: false positives that replicate"
        caption: >-
          The share of one half's false positives that the other half calls too. Chance gives the dotted level;
          above it, replication is no evidence that a finding is real.
        rows: [replication_rate]

  # The paper's code takes the square root of ρ² twice, so what it labels 0.25 may have been 0.5.
  replication-code:
    title: False positives that replicate, at ρ² = 0.5
    methods: *replication-methods
    grid: {<<: *replication-grid, rho2: 0.5}
    panels:
      - {label: Baseline, sigma_x2: 0.01, causal_fraction: 0.1}
      - {label: Large effect, sigma_x2: 0.1, causal_fraction: 0.1}
      - {label: "Large, dense effect", sigma_x2: 0.1, causal_fraction: 0.9}
    figures:
      dahl-fig5-code:
        title: "Dahl Figure 5 at ρ² = 0.5, as the paper's code reads its ρ² of 0.25"
        caption: The same measure as Figure 5. Compare the two to see how much the reading of ρ² matters.
        rows: [replication_rate]

  growth:
    title: More samples
    methods: [oracle, none, pca, pca-supervised, sva, smartsva, logo, logo-dense]
    grid: {x: genotype, samples: [50, 100, 200, 400], k: 10}
    figures:
      growth:
        title: More samples do not cure the bias
        caption: >-
          Figure 3's small, sparse effect. A bias that stays while standard errors shrink makes the false
          positive rate climb with the sample count.
        rows: [fpr, rmse, coverage]

  one-gene:
    title: One causal gene among correlated genes
    methods: [oracle, none, pca, pca-supervised, peer, peer-supervised, sva, logo, logo-dense]
    grid: {recipe: local, gene_share: [0, 0.3, 0.6, 0.9], k: 10}
    figures:
      one-gene:
        title: One causal gene, on a background of correlated genes
        caption: >-
          Figure 2's effect on a realistic background. A rise from left to right is bias that the one gene
          causes; a high, flat line is bias that the method has anyway.
        rows: [fpr]

  sva-rounds:
    title: SmartSVA against SVA run for longer
    methods: [oracle, sva, {name: sva, label: sva-50, options: {iterations: 50}}, smartsva, logo, logo-dense]
    grid: {x: genotype, k: [5, 10]}
    panels: *global-panels
    figures:
      sva-rounds:
        title: SmartSVA against SVA with 5 and 50 rounds
        caption: Figure 3's settings. The paper says that SmartSVA is close to SVA run for 50 rounds.

  isva:
    title: Two binary confounders
    background: noise
    samples: 50
    genes: 2000
    replicates: 20
    methods:
      - none
      - known-confounders
      - {name: sva, k: permutation}
      - {name: isva, k: rmt-published}
      - logo
      - logo-dense
    grid: {recipe: isva, ratio: [1, 2, 4]}
    figures:
      isva-fig2:
        kind: boxes
        title: "ISVA Figures 2 and S2: two binary confounders"
        caption: >-
          Going down, the confounders grow against the phenotype. No correction then misses the confounded
          genes; SVA and ISVA both recover them, and differ in how well one factor matches each confounder.
        threshold: q=0.05

  isva-mismeasured:
    title: Confounders recorded with error
    background: noise
    samples: 50
    genes: 2000
    replicates: 10
    methods:
      - none
      - known-confounders
      - {name: sva-selected, k: permutation}
      - {name: isva-selected, k: rmt-published}
      - logo
      - logo-dense
    grid: {recipe: isva, ratio: 4, confounder_error: [0, 0.2, 0.4, 0.6]}
    figures:
      isva-mismeasured:
        title: Confounders recorded with error
        caption: >-
          LR+CFs adjusts for the faulty record itself; ISVA and SVA* use it only to select factors. See who
          keeps the confounded genes as the record gets worse.
        threshold: q=0.05
        rows: [fdp, tpr, tpr_confounded]

  counts:
    title: Counts, from 3 v 3 to 30 v 30
    background: synthetic  # a real one must hold raw counts
    genes: 2000
    methods:
      [oracle, none, voom, voom-svaseq, pca, sva, smartsva, dsva, leapp, cate, bcconf, lfmm, mouthwash, ruv4, logo, logo-auto]
    grid: {recipe: counts, x: groups, samples: [6, 10, 20, 60], k: auto}
    panels:
      - {label: No confounder added}
      - {label: "A confounder, ρ² = 0.3", confounder_sd: 0.5, rho2: 0.3}
    figures:
      counts:
        title: Counts, from 3 v 3 to 30 v 30
        caption: >-
          Effects and confounders are planted in counts by binomial thinning. A line above the dotted level
          marks the sample sizes at which a method's q-values cannot be trusted.
        threshold: q=0.05
        rows: [fdp, tpr]

  aligned:
    title: Effects that line up with a confounder's loadings
    methods: [oracle, none, sva, smartsva, dsva, leapp, cate, lfmm, ruv4, logo, logo-auto]
    grid: {sigma_u2: 0.03, alignment: [0, 0.5, 0.9], k: auto}
    panels:
      - {label: Confounder independent of x, rho2: 0}
      - {label: "Confounder tied to x, ρ² = 0.5", rho2: 0.5}
    figures:
      aligned:
        title: Effects that line up with a confounder's loadings
        caption: >-
          To the right, the genes that respond to x do so as they respond to the confounder. A method that
          tells the two apart by their patterns then takes some of the effect for confounding.
        rows: [inflation, tpr]

  stress:
    title: Settings built to break methods
    grid: {k: 12}
    panels:
      - {label: Five confounders, confounders: 5, sigma_u2: 0.1, rho2: 0.5}
      - {label: Confounder on 10% of genes, confounder_fraction: 0.1, sigma_u2: 0.03, rho2: 0.5}
      - {label: "Weak, sparse, collinear confounder", confounder_fraction: 0.1, sigma_u2: 0.01, rho2: 0.9}
      - {label: Heavy-tailed loadings, loadings: heavy, sigma_u2: 0.03, rho2: 0.5}
      - {label: x tied to the background's PCs, pc_rho2: 0.5}
      - {label: Effects of one sign, effects: positive}
      - {label: Effects along PC1, effects: pc1}
      - {label: x acts through a programme, programme_rho2: 0.25}
      - {label: 30% of genes respond, causal_fraction: 0.3}
      - {label: 95% of genes respond, causal_fraction: 0.95}
      - {label: Noise differs between samples, sample_noise: 0.5}
      - {label: "1:5 groups", x: groups, group_fraction: 0.167}
      - {label: "1:5 groups, the smaller noisier", x: groups, group_fraction: 0.167, group_noise: 1}
      - {label: An outlier sample, outlier: 5}
      - {label: "20 × 1,000", samples: 20, genes: 1000, sigma_u2: 0.03, rho2: 0.5}
      - {label: "300 × 600", samples: 300, genes: 600, sigma_u2: 0.03, rho2: 0.5}
    figures:
      stress:
        title: Settings built to break logo and its rivals
        caption: >-
          Read along a row for a method's weak points. An effect that runs through a programme looks like a
          confounder, so there a correction loses power; a weak, sparse confounder that is nearly collinear with
          x looks like an effect, so there it makes false calls.
        rows: [fpr, tpr]
      stress-tail:
        title: The stress settings, further out in the tail
        caption: The same fits, at a stricter threshold.
        threshold: p=0.001
        rows: [fpr]
      stress-fdp:
        title: The stress settings, as false discoveries
        caption: The share of each method's calls that are false, which q < 0.05 promises to keep to 0.05.
        threshold: q=0.05
        rows: [fdp]

# Dahl's equations 6 to 9 (Figures 1, S1 to S3 and S10), on the background and size set at the top.
theory:
  replicates: 10  # backgrounds
  draws: 10  # of x and the causal gene, on each

# The ISVA paper's real-data analyses. This one is simulated; docs/config.md shows how to list real ones.
studies:
  - {name: simulated, simulated: true}
