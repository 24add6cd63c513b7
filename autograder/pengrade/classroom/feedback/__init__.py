"""What a student is told: pages (pages.py), their file names (names.py), plain text (text.py)."""
