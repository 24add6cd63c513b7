from otter.test_files import test_case

OK_FORMAT = False

name = "q6_heaviest"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_six_birds(heaviest):
    import pandas as pd
    import checks
    sexes = ['female', 'male', 'female', 'male', None, 'female']
    table = pd.DataFrame({'sex': sexes, 'body_mass_g': [3250, 5425, 2900, None, 6075, 4150]})
    raises = {'expected type bool, received type str': '`True` and `False` take no quotation marks.'}
    result = checks.frame(checks.call(heaviest, table, 3, raises=raises))
    checks.require('island' not in result, 'This comes from the global `penguins` or `mini`, and not from `table`.')
    hint = 'The result has no column `body_mass_kg`. Is it added to the table that you return?'
    checks.require(set(result) != set(table), hint)
    columns = [*table, 'body_mass_kg']
    hint = "The result should have the table's columns and `body_mass_kg`."
    checks.require(set(result) == set(columns), hint, yours=list(result), expected=columns)
    hint = 'The number of rows is not `n`. Take the first `n` of the sorted rows by position, and not by label.'
    checks.require(len(result) == 3, hint)
    grams = result['body_mass_g'].to_numpy(float, na_value=float('nan'))
    checks.require(pd.notna(grams).all(), 'A bird with no mass is among the heaviest. Sorting puts missing values last.')
    mistakes = {'These are the lightest birds.': [2900, 3250, 4150], 'These are the right birds, but the heaviest is not first.': [4150, 5425, 6075], 'The first rows were taken before the table was sorted.': [5425, 3250, 2900], 'The rows are not sorted. Sorting makes a new table, which is the one to use.': [3250, 5425, 2900], 'A bird was dropped for a gap in some other column.': [5425, 4150, 3250]}
    with checks.part('body_mass_g'):
        checks.compare(grams, [6075, 5425, 4150], 'These are not the heaviest birds, in order.', mistakes)
    mistakes = {'The kilograms were cut down to whole numbers.': [6, 5, 4]}
    with checks.part('body_mass_kg'):
        hint = 'The new column has gaps where the masses have none. Rows are matched by label, so was it computed from another table, such as `mini`?'
        checks.require(not result['body_mass_kg'].hasnans, hint)
        checks.compare(result['body_mass_kg'].to_numpy(), [6.075, 5.425, 4.15], 'This is not the mass in kilograms.', mistakes)

