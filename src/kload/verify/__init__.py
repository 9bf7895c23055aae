"""Proof on the wire: the stand-in model, scenarios and the evidence table."""
