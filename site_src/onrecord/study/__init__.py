"""A study: a folder of settings and records, and the data that they name."""
