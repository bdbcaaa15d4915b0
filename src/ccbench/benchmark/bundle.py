"""Where the workflow's own files are. Importing this must stay cheap."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

# A wheel carries them inside the package; an editable install has them at the checkout's root.
FOLDER = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = str(FOLDER / "workflow" / "Snakefile")
