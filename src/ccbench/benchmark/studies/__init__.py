"""The ISVA paper's analyses of a study."""
