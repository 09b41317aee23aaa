"""What to flag: the candidates, the choice among them, and what to expect of it."""
