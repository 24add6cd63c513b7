"""The gradebook: one SQLite file in GRADES, from which every other output derives.

    with Gradebook.for_grading(grades, release) as book:       # book.py
        if not book.keep(handin, digest):
            book.store(handin, digest, result, notebook)
        write_final_grades(book)                               # final_grades.py

    with Gradebook.open(grades) as book:
        for standing in standings(book):                       # standing.py
            ...

What people decide is in marks.py, rubric.py, overrides.py and settlements.py.
"""
