"""The work of `pengrade export`: `export_grades` in run.py."""
