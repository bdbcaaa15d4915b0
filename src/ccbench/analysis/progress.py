"""Telling a user how a method's estimate went."""

from ccbench.study import Progress


def progress_warnings(method: str, progress: Progress) -> list[str]:
    found = []
    if progress.collapsed:
        found.append(
            f"{progress.collapsed} of {method}'s factors collapsed: it shrank them to almost nothing, "
            "so they may not capture what they should. Try a smaller --k, or another method."
        )
    if progress.converged is False:
        found.append(
            f"{method} had not converged when it stopped after {progress.iterations} iterations, so results "
            f"may depend on that limit. `ccbench methods {method}` lists its options."
        )
    return found
