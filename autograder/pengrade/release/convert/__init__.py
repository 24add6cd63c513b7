"""`pengrade import`: turn notebooks written for other graders into Otter masters."""
