"""All that touches a student's process: what runs in it, what leaves it, and what holds it in."""
