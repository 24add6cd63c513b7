from otter.test_files import test_case

OK_FORMAT = False

name = "q9_pivot_tables"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_seven_birds(mass_grid, count_grid):
    import numpy as np
    import pandas as pd
    import checks
    table = pd.DataFrame({'species': ['Adelie', 'Adelie', 'Adelie', 'Adelie', 'Gentoo', 'Gentoo', 'Gentoo'], 'island': ['Dream', 'Dream', 'Biscoe', 'Dream', 'Biscoe', 'Biscoe', 'Biscoe'], 'sex': ['male', 'male', 'male', 'female', 'male', None, 'male'], 'body_mass_g': [3600, 3800, 4600, 3300, 5500, 4900, None]})
    species = ['Adelie', 'Gentoo']
    raises = {'duplicate entries|pivot\\(\\) got an unexpected': '`pivot` only rearranges values. `pivot_table` also summarises them.', 'all scalar values': '`pd.crosstab` takes the columns themselves, and not their names.'}

    def masses(adelie_males, gap=np.nan):
        return [[3300, adelie_males], [gap, 5500]]
    with checks.part('mass_grid'):
        result = checks.labelled(checks.call(mass_grid, table, raises=raises), species, ['female', 'male'])
        mistakes = {'`mass_grid` holds the smallest masses, not the means.': masses(3600), '`mass_grid` holds medians.': masses(3800), '`mass_grid` holds sums.': masses(12000), '`mass_grid` shows 0 g where it has no bird.': masses(4000, 0)}
        expected = pd.DataFrame(masses(4000), species, ['female', 'male'])
        checks.compare(result, expected, 'These are not the mean masses.', mistakes)
    with checks.part('count_grid'):
        result = checks.labelled(checks.call(count_grid, table, raises=raises), species, ['Biscoe', 'Dream'])
        expected = pd.DataFrame([[1, 3], [3, 0]], species, ['Biscoe', 'Dream'])
        mistakes = {'`count_grid` has NaN where there are no birds, and should have 0.': [[1, 3], [3, np.nan]]}
        hint = '`count_grid` leaves out birds with a missing value.'
        too_few = any((checks.same(result.fillna(0), [[1, 3], [n, 0]]) for n in (1, 2)))
        checks.require(not too_few, hint, yours=result, expected=expected)
        checks.compare(result, expected, 'These are not the numbers of birds.', mistakes)

