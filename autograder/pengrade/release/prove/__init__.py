"""What a release works out once, by running the solution and the blanks."""
