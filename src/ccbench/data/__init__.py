"""From a user's tables to a `Study`: join, design, scale, missing values and subjects."""
