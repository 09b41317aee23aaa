"""Dealings with the operating system: forked processes, and files written whole."""
