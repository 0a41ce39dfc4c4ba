"""Where records are kept, and how files are read and written safely."""
