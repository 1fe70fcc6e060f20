"""What the commands other than `build` and `report` do."""
