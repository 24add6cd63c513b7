from otter.test_files import test_case

OK_FORMAT = False

name = "q4_drop_unmeasured"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_six_birds(drop_unmeasured):
    import pandas as pd
    import checks
    table = pd.DataFrame({'bill_depth_mm': [18.1, None, 17.4, None, 15.2, 19.0], 'body_mass_g': [3700, 4100, None, None, 5300, 3950], 'sex': ['female', 'male', 'male', 'female', None, 'male']})
    raises = {"KeyError: \\['columns'\\]|KeyError: 'columns'": '`columns` is a variable, so it takes no quotation marks.', "unhashable type: 'list'|KeyError: \\[[\\[(]|MultiIndex": '`columns` is a list already, so it needs no square brackets of its own.', 'takes 1 positional argument': 'The options of `dropna` must be given by name, in the form `option=value`.'}
    result = checks.frame(checks.call(drop_unmeasured, table, ['bill_depth_mm', 'body_mass_g'], raises=raises))
    checks.require('island' not in result, 'This comes from the global `penguins` or `mini`, and not from `table`.')
    checks.require(list(result) != ['bill_depth_mm', 'body_mass_g'], 'Only the listed columns came back. The others should stay.')
    hint = 'The gaps were filled in, not dropped.'
    checks.require(len(result) < 6 or 'body_mass_g' not in result or result['body_mass_g'].hasnans, hint)
    mistakes = {'No row was dropped. Dropping makes a new table, which is the one to return.': table, 'Rows were dropped for gaps in columns that are not listed.': lambda: table.loc[[0, 5]], 'A row was dropped only when all the listed columns were missing. One is enough.': lambda: table.drop(3), 'A whole table of True and False blanks values, and drops no row. A mask needs one value for each row.': lambda: table.assign(sex=None), 'Only the first listed column was checked.': lambda: table.drop([1, 3]), 'Only the last listed column was checked.': lambda: table.drop([2, 3])}
    hint = 'These are not the rows that have a value in every listed column.'
    checks.compare_rows(result, table.loc[[0, 4, 5]], hint, mistakes)

