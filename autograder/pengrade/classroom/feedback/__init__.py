"""What a student is told: pages.py writes the pages, and text.py the same in plain text."""
