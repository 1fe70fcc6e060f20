"""Which model is fitted on which rows, and asked about which."""
