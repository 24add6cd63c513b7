"""The work of `pengrade grade`: `run_batch` in run.py, and its closing words in summary.py."""
