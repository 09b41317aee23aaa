"""How borrowers moved between rating grades since a reference."""
