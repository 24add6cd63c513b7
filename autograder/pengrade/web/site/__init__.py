"""The course site: the review pages of every homework, the students' pages, and signing in."""
