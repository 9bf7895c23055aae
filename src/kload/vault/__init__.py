"""The memory vault: notes, journal, index and search."""
