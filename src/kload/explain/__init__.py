"""Explaining what happened or would happen: why, log, check and report."""
