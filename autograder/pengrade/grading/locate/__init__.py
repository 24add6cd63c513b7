"""Find the answers in a submission."""
