from otter.test_files import test_case

OK_FORMAT = False

name = "q3_masks"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_seven_birds(heavy_males):
    import pandas as pd
    import checks
    sexes = ['male', 'female', None, 'male', 'male', 'female', 'male']
    masses = [5200, 4900, 4600, 4200, 3500, 3100, 4350]
    table = pd.DataFrame({'sex': sexes, 'body_mass_g': masses})
    raises = {'truth value of a Series': "Python's `and`, `or` and `if` cannot combine or test masks. Use `&` or `|`, with round brackets around each comparison.", 'Unalignable boolean': 'The mask was made from another table than the one that it picks from.', 'TypeError: .*(and_|or_|for &)': '`&` is worked out before `==` and `>`, so each comparison needs its own brackets.'}
    result = checks.call(heavy_males, table, 4200, raises=raises)
    checks.require(not isinstance(result, pd.Series), 'This is the mask, or one column, and not the rows.')
    checks.require('island' not in checks.frame(result), 'This comes from the global `penguins` or `mini`, and not from `table`.')
    mistakes = {'No row matched. Check that the sex is spelt as in the table, and that each comparison is in round brackets.': lambda: table.loc[[]], 'A bird that weighs exactly the limit got through.': lambda: table.loc[[0, 3, 6]], 'A bird of unknown sex was counted as male.': lambda: table.loc[[0, 2, 6]], 'Females got through as well.': lambda: table.loc[[0, 1, 6]], 'These rows meet either condition, not both.': lambda: table.loc[[0, 1, 2, 3, 4, 6]], 'These are all the heavy birds, whatever their sex.': lambda: table.loc[[0, 1, 2, 6]], 'These males weigh less than the limit, not more.': lambda: table.loc[[4]], 'Every male got through, however light. Is the mass compared with `limit`?': lambda: table.loc[[0, 3, 4, 6]], 'Every row came back. A mask makes a new table, which is the one to return.': table}
    checks.compare_rows(result, table.loc[[0, 6]], 'These are not the males over the limit.', mistakes)

