"""From what a class handed in to one submission a student, without writing anything to disk."""
