"""Convert an nbgrader source."""
