"""The autograder zip (package.py), what it runs (run.py) and what that writes (results.py)."""
