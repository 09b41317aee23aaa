__version__ = "0.3.0"

SCHEMA = 1  # of the JSON
