"""Snapshots of a study's results, and what changed between them. docs/history.md has the format."""
