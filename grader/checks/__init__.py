"""The built-in checks: problems that code can find without a model."""
