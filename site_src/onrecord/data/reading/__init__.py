"""Files, folders and frames in; one table of literal strings out."""
