from otter.test_files import test_case

OK_FORMAT = False

name = "q1_first_look"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_plausible(n_rows, n_columns, median_flipper, island_counts):
    import pandas as pd
    import checks
    table = pd.read_csv('penguins.csv')
    checks.answered(n_rows=n_rows, n_columns=n_columns)
    with checks.part('n_rows'):
        rows = checks.number(n_rows)
    with checks.part('n_columns'):
        columns = checks.number(n_columns)
    yours = {'n_rows': n_rows, 'n_columns': n_columns}
    hint = 'The rows and the columns look swapped.'
    checks.require(rows >= columns or rows * columns != table.size, hint, yours=yours)
    hint = 'Rows with missing values were left out, but they are rows too.'
    checks.require(rows not in (333, 342), hint, yours=yours)
    hint = '`n_rows` and `n_columns` are not the size of the whole table `penguins`.'
    checks.require(rows * columns == table.size and 1 < columns < rows, hint, yours=yours)
    checks.answered(median_flipper=median_flipper)
    with checks.part('median_flipper'):
        middle, flippers = (checks.number(median_flipper), table['flipper_length_mm'].dropna())
        checks.require(pd.notna(middle), 'Missing values have turned the median into NaN.')
        hint = 'This is the mean, not the median.'
        checks.require(not checks.same(middle, flippers.mean(), atol=0.1), hint, yours=middle)
        larger_side = max((flippers < middle).mean(), (flippers > middle).mean())
        hint = 'This is not the middle value of the flipper lengths in `penguins`.'
        checks.require(larger_side <= 0.5, hint, yours=middle)
    checks.answered(island_counts=island_counts)
    for holds, hint in [(lambda: not pd.api.types.is_number(island_counts), '`island_counts` is one number, and should be a Series with one for each island. `count` counts all the values together, and `value_counts` counts each value.'), (lambda: not isinstance(island_counts, pd.DataFrame), '`island_counts` is a whole table, and should be a Series. Pick one column before you count.'), (lambda: isinstance(island_counts, pd.Series), '`island_counts` should be a Series.'), (lambda: 'Dream' in island_counts.index, '`island_counts` is not indexed by island.'), (lambda: not checks.same(island_counts.sum(), 1), '`island_counts` holds shares, not counts.'), (lambda: island_counts.sum() not in (333, 342), '`island_counts` leaves out birds with a missing value.'), (lambda: island_counts.sum() == rows, '`island_counts` does not add up to `n_rows`.')]:
        checks.require(holds(), hint, yours=island_counts)

