"""Answers to `kload why`, `kload log` and `kload trust`."""
