"""A documentation review you can put in front of a merge."""
