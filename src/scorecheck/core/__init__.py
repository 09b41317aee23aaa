"""Small types and pure functions that every layer shares."""
