"""A method in Python. Try `ccbench methods --check residual_pca.py`."""

import numpy as np

from ccbench.study import Factors, Study


def fit(study: Study, k: int, *, scale: bool = True) -> Factors:
    """Learn each gene's loadings from what the design leaves, then score the samples on them."""
    residuals = study.expression - study.basis @ (study.basis.T @ study.expression)
    spread = residuals.std(axis=0) if scale else 1.0
    scaled = residuals / spread
    vectors = np.linalg.eigh(scaled @ scaled.T).eigenvectors[:, ::-1][:, :k]
    loadings = vectors.T @ scaled
    return Factors((study.centred() / spread) @ loadings.T)
