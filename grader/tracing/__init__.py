"""Traces of what a run asked, was answered and wrote."""
