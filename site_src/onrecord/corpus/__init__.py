"""From files to a corpus: read, label, tokenise, group and split."""
