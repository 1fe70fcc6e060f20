"""From a dataset and its split to predictions, and from predictions to figures."""
