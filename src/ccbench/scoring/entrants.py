"""Everything that can be scored in a simulation: the registered methods, and two comparators."""

from ccbench.methods.registry import METHODS, Method

ORACLE, KNOWN_CONFOUNDERS = "oracle", "known-confounders"

COMPARATORS = {
    ORACLE: Method("", "Oracle", "the true confounders and the background's PCs", "", "#000000", "+", cost=4),
    KNOWN_CONFOUNDERS: Method(
        "", "LR+CFs", "least squares on the recorded confounders", "", "#5566CC", "3", uses_k=False
    ),
}
ENTRANTS = METHODS | COMPARATORS
