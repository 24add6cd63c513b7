"""All about students as people: what they handed in, their grades, and what goes back to them."""
