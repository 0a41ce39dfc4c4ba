"""A documentation tree: its settings, viewpoints, documents and references."""
