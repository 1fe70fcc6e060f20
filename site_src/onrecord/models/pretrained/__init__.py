"""Models that start from a pretrained sentence encoder."""
