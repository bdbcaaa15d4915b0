"""The methods of the ISVA paper's tables, under its names and with its rules for K."""

from ccbench.methods.call import Call
from ccbench.methods.registry import DEFAULT_METHOD

_SVA = Call("sva", "permutation", label="SVA")
WITH_CONFOUNDERS = Call("none", label="LR+CFs")  # the known confounders join the covariates

PAPER_CALLS = [
    Call("none", label="LR"),
    WITH_CONFOUNDERS,
    _SVA,
    Call("sva-selected", "permutation", label="SVA*"),
    Call("isva-selected", "rmt-published", label="ISVA"),  # the paper's tables are after selection
]
FACTOR_CALLS = [_SVA, Call("isva", "rmt-published", label="ISVA")]  # and its figures before
OURS = [Call("logo"), Call(DEFAULT_METHOD)]  # for a study that lists no methods
