"""Models: what each one is, how it is fitted and calibrated, and what the browser gets."""
