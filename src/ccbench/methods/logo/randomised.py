"""The null variance that a randomised x implies, however many genes respond to it."""

import numpy as np
import scipy.linalg

from ccbench.methods.logo.regression import HeldOut
from ccbench.methods.logo.rotation import Rotation
from ccbench.methods.logo.samples import SampleResiduals
from ccbench.stats.linalg import Array, column_sum_squares

_LARGEST_FEEDBACK = 0.5


def model_covariance(rotation: Rotation, fit: HeldOut, samples: SampleResiduals, observed: Array) -> Array:
    """What `observed`, the spread of the errors, would be for genes that do not respond.

    A random x is like any other direction among the samples, so its noise can be read from the residuals.
    """
    n_genes = rotation.residual.shape[1]
    inverse = scipy.linalg.lapack.slauum(fit.whitener, lower=True)[
        0
    ]  # the lower half of whitener.T @ whitener
    diagonal = inverse.diagonal().astype(np.float64)
    inverse_trace = diagonal.sum()
    inverse_square_trace = 2 * column_sum_squares(inverse).sum(dtype=np.float64) - diagonal @ diagonal
    hat_trace = len(inverse) - fit.ridge * inverse_trace
    hat_square_trace = len(inverse) - 2 * fit.ridge * inverse_trace + fit.ridge**2 * inverse_square_trace
    leverage = hat_trace / n_genes
    # Per unit of effect variance: what other genes' effects add to a gene's error, and to the contrast.
    leak = max(hat_square_trace / n_genes - leverage**2, 0) / (1 - leverage) ** 2
    slope_noise = fit.mean_noise * (inverse_trace - fit.ridge * inverse_square_trace)

    own = (fit.contrast.T * samples.variances) @ fit.contrast
    feedback = min(samples.typical_variance * slope_noise / (1 + leak), _LARGEST_FEEDBACK)
    ratios, axes = scipy.linalg.eigh(observed, own)
    excess = np.maximum(ratios - 1, 0) / (1 - feedback)
    variances = np.maximum(1 - feedback * excess, 1 - _LARGEST_FEEDBACK) + leak / (1 + leak) * excess
    back = own @ axes
    return (back * variances) @ back.T
