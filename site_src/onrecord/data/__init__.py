"""From files and frames to a dataset: read, label and group the rows."""
