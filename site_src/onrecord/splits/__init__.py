"""Which rows each model is trained, tuned and tested on."""
