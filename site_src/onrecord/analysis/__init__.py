"""From predictions to figures and findings. Nothing here fits a classifier."""
