from otter.test_files import test_case

OK_FORMAT = False

name = "q14_with_column"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_three_birds(with_column):
    import numpy as np
    import pandas as pd
    import checks
    table = pd.DataFrame({'species': ['Adelie', 'Gentoo', 'Adelie']}, index=[2, 0, 7])
    result = checks.frame(checks.call(with_column, table, 'score', np.array([10, 20, 30])))
    hint = 'The new column is called "name", and not by the text that the variable `name` holds.'
    checks.require('name' not in result, hint)
    checks.require('score' in result, 'The result has no column with the name that was passed in.')
    expected = pd.DataFrame({'species': table['species'], 'score': [10, 20, 30]})
    by_label = checks.same(result['score'].head(3), [30, 10, np.nan]) or checks.same(result['score'], [10, 20, 30, np.nan])
    hint = 'The values were matched by label, not by position.'
    checks.require(not by_label, hint, expected=expected)
    checks.require(list(result.index) == [2, 0, 7], 'The index has changed.', expected=expected)
    checks.compare_rows(result, expected, 'This is not the table with its new column.')

