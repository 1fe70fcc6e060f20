"""Metrics, their intervals and their comparisons, as pure functions on NumPy arrays.

Start at `metrics` and `scoring`. The methods and their measured coverage are in docs/statistics.md.
"""
