"""Measures `grade` against its targets and its peers. See docs/performance.md."""
