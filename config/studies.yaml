# The ISVA paper's real-data analyses, on public stand-ins for its cohorts, as docs/results.md reports them.
# The matrices are downloaded. Point `gene_sets` and `probe_map` at your own copies; that page says what they hold.

run: [studies]
outdir: results/studies
studies:
  - name: methyl27k_hnscc
    data: methyl27k_hnscc
    test: age_z
    confounders: [chip, case]
    categorical: [chip, case]
    gene_sets: ../shared/data/genesets/sets.gmt
    probe_map: ../shared/data/genesets/probes27k.tsv
    expected_sets: [BENPORATH_PRC2_TARGETS, BENPORATH_SUZ12_TARGETS]
    direction: up
  - name: breast_sotiriou2003
    data: breast_sotiriou2003
    test: grade
    confounders: [er, size_cm]
    categorical: [er]
    gene_sets: ../shared/data/genesets/sets.gmt
    expected_sets: &cell-cycle [REACTOME_CELL_CYCLE, GO_CELL_CYCLE]
    confounding_sets: &er-targets [VANTVEER_BREAST_CANCER_ESR1_UP, DOANE_BREAST_CANCER_ESR1_UP]
  - name: breast_scanb
    data: breast_scanb
    test: grade
    confounders: [er]
    categorical: [er]
    gene_sets: ../shared/data/genesets/sets.gmt
    expected_sets: *cell-cycle
    confounding_sets: *er-targets
