"""The class list, and which hand-in is whose."""
