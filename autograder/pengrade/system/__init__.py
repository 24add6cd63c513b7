"""Plumbing that knows nothing of homeworks: files, forks, scratch folders and the terminal."""
