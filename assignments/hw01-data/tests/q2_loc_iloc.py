from otter.test_files import test_case

OK_FORMAT = False

name = "q2_loc_iloc"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_seven_birds(mass_at, first_rows, masses_between):
    import pandas as pd
    import checks
    masses = [3300, 4700, 5150, 3850, 3625, 4200, 2950]
    table = pd.DataFrame({'tag': list('tuvwxyz'), 'body_mass_g': masses}, index=[7, 3, 9, 2, 5, 1, 8])
    raises = {'Location based indexing|positional indexing|non-integer key|numeric indexers': "`.iloc` needs square brackets, with only positions inside them, and never a column's name.", '__call__\\(\\) takes|No axis named': '`.loc` and `.iloc` take square brackets, not round ones.', 'Too many indexers': 'A slice is written with a colon, as in `[start:stop]`. A comma separates the rows from the columns.'}
    with checks.part('mass_at'):
        result = checks.call(mass_at, table, 1, raises=raises)
        hint = '`mass_at` should return one mass, and not a whole row or column.'
        checks.require(not isinstance(result, pd.Series | pd.DataFrame), hint)
        mistakes = {'`mass_at` looks up a label, not a position.': 4200, 'This comes from the global `penguins` or `mini`, and not from `table`.': 3800 if checks.same(result, 3800) else 5000, "`mass_at` gives the first row's mass, but that row is at position 0.": 3300}
        checks.compare(checks.number(result), 4700, 'This is not the mass at that position.', mistakes)
    with checks.part('first_rows'):
        by_label = '`first_rows` slices by label, not by position.'
        relabelled = table.set_axis([2, 9, 5, 7, 8, 3, 1])
        missing_label = {'KeyError: 0$|missing label 0': by_label}
        result = checks.call(first_rows, relabelled, 3, raises=raises | missing_label)
        hint = '`first_rows` returns one row or column, and not a slice of the table.'
        checks.require(not isinstance(result, pd.Series), hint)
        checks.require('island' not in checks.frame(result), 'This comes from the global `penguins` or `mini`, and not from `table`.')
        mistakes = {by_label: lambda: table.head(1 if len(result) == 1 else 6), '`first_rows` returns one row too many.': lambda: table.head(4), '`first_rows` returns one row too few.': lambda: table.head(2)}
        checks.compare_rows(result, table.head(3), 'These are not the first `n` rows.', mistakes)
    with checks.part('masses_between'):
        missing_label = {'KeyError: (.*missing label )?[46]\\b': 'The next label need not be one more or one less, so do no arithmetic on labels. A slice by label includes both its ends.'}
        result = checks.call(masses_between, table, 3, 5, raises=raises | missing_label)
        hint = '`masses_between` should return the column of masses, and not a table.'
        checks.require(not isinstance(result, pd.DataFrame), hint)
        result = checks.array(result)
        mistakes = {'`masses_between` slices by position, not by label.': masses[3:5 if result.size == 2 else 6], '`masses_between` leaves out the last row.': masses[1:4], 'Only the two ends came back. The rows between them count too, whatever their labels.': [4700, 3625]}
        checks.compare(result, masses[1:5], 'These are not the masses from `first` down to `last`.', mistakes)

