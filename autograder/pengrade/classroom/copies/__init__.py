"""Finding work that may have been copied. None of it changes a score or reaches a student."""
