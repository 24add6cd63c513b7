"""Where each student stands: `standings` in totals.py is the one source of every total."""
