"""The gradebook: one SQLite file in GRADES, from which every other output derives.

    with Gradebook.for_grading(grades, release) as book:       # book.py
        book.store(handin, digest, result, notebook)           # one more attempt

    with Gradebook.open(grades) as book:
        for member in book.members():                          # each student
            ...

register.py knows whose each attempt is, and counting.py which one counts. What people decide is in
marks.py, rubric.py and decisions.py.
"""
