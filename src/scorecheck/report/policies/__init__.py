"""What to flag, and what each candidate policy would save."""
