"""What each LMS gives and takes back. Each has one file, and registry.py lists them."""
