"""Migration between rating grades, in words and as a heat map."""
