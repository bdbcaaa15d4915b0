"""The papers' claims, each with a numeric criterion, and their verdicts."""
