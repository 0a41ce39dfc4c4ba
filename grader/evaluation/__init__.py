"""Measuring agents and viewpoints: `grade eval`. Nothing here changes a document."""
