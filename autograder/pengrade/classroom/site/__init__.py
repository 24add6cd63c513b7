"""What the course site knows and keeps, apart from its pages and its grading."""
