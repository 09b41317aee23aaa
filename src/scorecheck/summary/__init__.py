"""The questions' answers joined into one result, and the gates and trackers that read it."""
