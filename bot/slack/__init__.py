"""Transport only. It knows no feature."""
