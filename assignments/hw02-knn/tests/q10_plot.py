from otter.test_files import test_case

OK_FORMAT = False

name = "q10_plot"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried ks = [1, 5], training scores [1.0, 0.9] and validation scores [0.7, 0.8].")
def test_plot_curves_example(plot_curves):
    import checks
    import numpy as np
    ks, train_scores, val_scores = (np.array([1, 5]), np.array([1.0, 0.9]), np.array([0.7, 0.8]))
    raises = {"Figure.*missing 1 required positional argument: 'self'": 'The figure has not been made yet. `go.Figure()` needs its brackets.'}
    figure = checks.call(plot_curves, ks, train_scores, val_scores, raises=raises)
    found = checks.traces(figure)
    names = [trace.get('name') for trace in found]
    hint = 'The figure should have two lines, and nothing else.'
    checks.require(len(found) == 2, hint, yours={'lines': len(found)}, expected={'lines': 2})
    hint = 'The scores should be drawn as lines, which plotly calls scatter traces.'
    checks.require(all(('scatter' in trace['type'] for trace in found)), hint, yours=[trace['type'] for trace in found])
    curves = {str(name).strip().lower(): trace for name, trace in zip(names, found)}
    hint = 'The two lines should be named `training` and `validation`.'
    checks.require(set(curves) == {'training', 'validation'}, hint, yours=names)
    drawn = {name: curves[name].get('y', []) for name in ['training', 'validation']}
    for name, scores in [('training', train_scores), ('validation', val_scores)]:
        with checks.part(name):
            x = curves[name].get('x')
            checks.require(x is not None, 'This line has no x values. They should be the values in `ks`.', yours=x)
            mistakes = {'The scores are on the x-axis. They belong on the y-axis, with `ks` on the x-axis.': scores}
            checks.compare(x, ks, 'The x values of this line are not the values in `ks`.', mistakes)
            swapped = checks.same(drawn['training'], val_scores) and checks.same(drawn['validation'], train_scores)
            checks.require(not swapped, "Each line seems to carry the other one's name.", yours=drawn[name], expected=scores)
            checks.compare(drawn[name], scores, 'The y values of this line are not its scores.')
    x_title, y_title = (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text)
    checks.require('k' in str(x_title).lower(), 'The x-axis needs a title that mentions k.', yours={'x-axis title': x_title})
    checks.require('accuracy' in str(y_title).lower(), 'The y-axis needs a title that mentions accuracy.', yours={'y-axis title': y_title})

