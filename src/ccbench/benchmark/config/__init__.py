"""The config's keys and what each may hold, a file per topic. docs/config.md is its manual."""

from ccbench.benchmark.config.figures import FigureSettings
from ccbench.benchmark.config.methods import MethodEntry
from ccbench.benchmark.config.whole import Config, load_config

__all__ = ["Config", "FigureSettings", "MethodEntry", "load_config"]
