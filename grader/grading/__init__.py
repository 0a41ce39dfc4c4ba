"""Findings, viewpoints, rubric and score: plain data and pure functions."""
