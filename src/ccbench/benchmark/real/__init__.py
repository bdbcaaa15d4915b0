"""Public data sets, and tasks on them with a known answer."""
