"""From results and records to a folder of pages."""
