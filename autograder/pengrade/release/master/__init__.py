"""Read a master notebook and report its slips. `read.py` lists the steps."""
