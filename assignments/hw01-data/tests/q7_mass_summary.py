from otter.test_files import test_case

OK_FORMAT = False

name = "q7_mass_summary"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_seven_birds(mass_summary):
    import pandas as pd
    import checks
    table = pd.DataFrame({'species': ['Adelie', 'Gentoo', 'Adelie', 'Gentoo', 'Adelie', 'Gentoo', 'Adelie'], 'island': ['Dream', 'Biscoe', None, 'Biscoe', 'Dream', 'Biscoe', 'Dream'], 'sex': ['male', 'male', 'male', 'male', 'female', 'female', 'female'], 'body_mass_g': [3800, 5500, 4050, None, 3100, 4725, 3300]})
    raises = {"KeyError: 'by'": '`by` is a variable, so it takes no quotation marks.', "Must provide 'func'|dtype 'str' does not support|agg function failed": 'pandas has not been told which column to summarise. Pick it after `groupby`.', "SeriesGroupBy' object has no attribute": 'pandas has no summary of that name. The text above Question 7 lists the usual ones.'}
    result = checks.frame(checks.call(mass_summary, table, 'sex', raises=raises))
    result = result.set_index('sex') if 'sex' in result else result
    hint = 'The groups are not those of the column that `by` names.'
    checks.require({'Adelie', 'Dream'}.isdisjoint(result.index), hint)
    result = checks.labelled(result, ['female', 'male'], ['weighed', 'mean_g', 'max_g'])
    weighed = {'`weighed` counts every row, even those with no mass.': [3, 4], 'A bird was dropped for a gap in some other column.': [3, 2]}
    means = {'`mean_g` holds medians.': [3300, 4050], 'A missing mass counts as 0 in `mean_g`.': [11125 / 3, 3337.5]}
    largest = {'`max_g` holds the smallest masses.': [3100, 3800]}
    for name, expected, mistakes in [('weighed', [3, 3], weighed), ('mean_g', [11125 / 3, 4450], means), ('max_g', [4725, 5500], largest)]:
        with checks.part(name):
            checks.compare(result[name], expected, 'This column has the wrong values.', mistakes)

