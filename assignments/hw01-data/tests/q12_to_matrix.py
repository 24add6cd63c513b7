from otter.test_files import test_case

OK_FORMAT = False

name = "q12_to_matrix"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_two_birds(to_matrix):
    import numpy as np
    import pandas as pd
    import checks
    table = pd.DataFrame({'species': ['Adelie', 'Gentoo'], 'island': ['Dream', 'Biscoe'], 'body_mass_g': [3450.0, 5200.0], 'bill_depth_mm': [18.5, 14.9], 'sex': [None, 'male'], 'bill_length_mm': [37.2, 48.6], 'flipper_length_mm': [188.0, 219.0], 'year': [2008, 2009]})
    expected = np.array([[37.2, 18.5, 188, 3450], [48.6, 14.9, 219, 5200]])
    raises = {'KeyError: .*MEASUREMENTS': '`MEASUREMENTS` is a variable, so it takes no quotation marks.', 'None of \\[Index\\(\\[\\(': '`MEASUREMENTS` is a list already, so one pair of square brackets is enough.'}
    result = checks.call(to_matrix, table, raises=raises)
    checks.require(isinstance(result, np.ndarray), 'The result should be a NumPy array, with no labels.')
    if result.dtype.kind != 'f':
        hint = 'The array holds text. Pick the four columns by name, and not by position or all at once.'
        checks.require(not any((isinstance(value, str) for value in result.flat)), hint)
        hint = 'The array holds objects, not floats. Was it made from a table that still had text columns?'
        checks.require(result.dtype.kind != 'O', hint)
    checks.require(2008 not in result, 'The column `year` has slipped in.')
    mistakes = {'The rows and the columns are swapped.': expected.T, "The columns are in the table's order, not that of `MEASUREMENTS`.": expected[:, [3, 1, 0, 2]], 'A bird was dropped for a gap in some other column.': expected[1:], 'The values were cut down to integers.': expected.astype(int)}
    checks.compare(result, expected, 'These are not the four measurements, in order.', mistakes)

