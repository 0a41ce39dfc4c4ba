"""Bytes to document and back: frontmatter, comments, safe positions, quotes."""
