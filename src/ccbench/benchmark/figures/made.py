"""What the function behind each figure returns."""

from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure


class Made(NamedTuple):
    table: pd.DataFrame  # all that is drawn
    figure: Figure
    note: str = ""
