"""The table of performance that a paper reports."""
