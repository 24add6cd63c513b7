from otter.test_files import test_case

OK_FORMAT = False

name = "q15_scatter"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_six_birds(bill_scatter):
    import pandas as pd
    import checks
    table = pd.read_csv('penguins.csv').loc[[0, 30, 152, 153, 276, 277]]
    raises = {"received for the 'color' property": "`color_discrete_sequence` takes a list of colours. The argument that takes a column's name is `color`."}
    figure = checks.call(bill_scatter, table, raises=raises)
    dots = [t for t in checks.traces(figure) if t['type'].startswith('scatter') and t.get('mode') != 'lines']
    checks.require(dots, 'This is not a scatter plot.')
    names, species = (sorted((str(t.get('name')) for t in dots)), ['Adelie', 'Chinstrap', 'Gentoo'])
    hint = 'The points are not split by species, with a name for each in the legend.'
    checks.require(names == species, hint, yours=[name for name in names if name], expected=species)
    colours = [str(t['marker']['color']) for t in dots if 'color' in t.get('marker', {})]
    checks.require(len(set(colours)) == len(colours), 'Two species share a colour.', yours=colours)
    checks.require(all(('x' in t and 'y' in t for t in dots)), 'The plot needs both an `x` and a `y`.')
    hint = 'There are more points than rows. Are you drawing the table that was passed in?'
    checks.require(sum((len(t['x']) for t in dots)) <= len(table), hint)
    birds = list(zip(table['species'], table['bill_length_mm'], table['bill_depth_mm'], strict=True))
    for trace in dots:
        points = sorted(zip(trace['x'], trace['y'], strict=False))
        expected = sorted(((length, depth) for name, length, depth in birds if name == trace['name']))
        mistakes = {'The x and y axes look swapped.': sorted(((y, x) for x, y in expected))}
        checks.compare(points, expected, "The points (x, y) are not each bird's bill length and bill depth.", mistakes)
    checks.axis_title(figure, 'x', 'mm|millimet')
    checks.axis_title(figure, 'y', 'mm|millimet')

