"""Other people's methods, metrics and recipes, named by a string such as "mine.py:fit" or "mine.R"."""
