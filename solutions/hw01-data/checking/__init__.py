"""What `checks.py` uses to explain a failure in your notebook. There are no answers in here.

None of it is imported while a notebook is being graded.
"""
