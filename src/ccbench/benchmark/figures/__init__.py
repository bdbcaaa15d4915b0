"""The benchmark's figures: which there are, and the table behind each."""
