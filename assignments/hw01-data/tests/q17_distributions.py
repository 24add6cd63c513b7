from otter.test_files import test_case

OK_FORMAT = False

name = "q17_distributions"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_six_birds(mass_histograms, mass_boxes):
    import pandas as pd
    import checks
    table = pd.read_csv('penguins.csv').loc[[0, 30, 152, 153, 276, 277]]
    with checks.part('mass_histograms'):
        figure = checks.call(mass_histograms, table)
        bars = [t for t in checks.traces(figure) if t['type'] == 'histogram']
        checks.require(bars, '`mass_histograms` does not draw histograms.')
        hint = 'A histogram counts the birds itself, so it takes the mass as `x`, and no `y`.'
        checks.require(all(('x' in t and 'y' not in t for t in bars)), hint)
        panels, groups = ({}, {})
        for trace in bars:
            panels.setdefault((trace.get('xaxis'), trace.get('yaxis')), []).extend(trace['x'].tolist())
        for name, mass in zip(table['species'], table['body_mass_g'], strict=True):
            groups.setdefault(name, []).append(mass)
        drawn = sorted((mass for masses in panels.values() for mass in masses))
        hint = 'There are more birds than rows. Are you drawing the table that was passed in?'
        checks.require(len(drawn) <= len(table), hint)
        checks.compare(drawn, sorted(table['body_mass_g']), 'The x axis does not hold the body masses, in grams.')
        yours, expected = (sorted(map(sorted, panels.values())), sorted(map(sorted, groups.values())))
        checks.require(yours == expected, 'The masses are not in one panel for each species.', yours=yours, expected=expected)
        checks.axis_title(figure, 'x', 'g\\b|gram')
    with checks.part('mass_boxes'):
        figure = checks.call(mass_boxes, table)
        boxes = [t for t in checks.traces(figure) if t['type'] == 'box']
        checks.require(boxes, '`mass_boxes` does not draw box plots.')
        drawn = [(t.get('name'), x, y) for t in boxes for x, y in zip(t.get('x', []), t.get('y', []), strict=False)]
        checks.require(drawn, 'The box plots need both an `x` and a `y`.')
        hint = 'There are more birds than rows. Are you drawing the table that was passed in?'
        checks.require(len(drawn) <= len(table), hint)
        checks.require({x for _, x, _ in drawn} == set(table['species']), 'The boxes do not have species on the x axis.')
        names = sorted({str(t.get('name')) for t in boxes} - {''})
        checks.require(names == ['female', 'male'], 'The boxes are not coloured by sex.', yours=names, expected=['female', 'male'])
        expected = sorted(zip(table['sex'], table['species'], table['body_mass_g'], strict=True))
        hint = 'The y axis does not hold the body masses, in grams.'
        checks.require(sorted(drawn) == expected, hint, yours=sorted(drawn), expected=expected)
        checks.axis_title(figure, 'y', 'g\\b|gram')

