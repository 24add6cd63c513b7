from otter.test_files import test_case

OK_FORMAT = False

name = "q5_fitted_curve"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_fitted_curve_example(fitted_curve):
    import numpy as np
    import checks
    x, y = (np.array([6.0, 0.5, 2.5, 12.0, 9.0]), np.array([50.0, 10.0, 30.0, 170.0, 90.0]))
    raises = {'must be a 2-dimensional|Expected 2D': 'The model seems to be given a flat array. Are both `x` and the grid columns when they go in? `reshape` returns a new array, and leaves the old one flat.'}
    answer = checks.call(fitted_curve, x, y, 2, 1, 7, 4, raises=raises)
    grid, predictions = checks.parts(answer, 2, 'The result should be two arrays: the grid, then the predictions.')
    with checks.part('grid'):
        grid = checks.array(grid)
        hint = 'The grid is returned as a column. The model needs a column, but the result should be flat.'
        checks.require(grid.shape != (4, 1), hint)
        hint = 'The grid does not have `n_points` values. The third argument of `np.linspace` is the number of values, but that of `np.arange` is the step between them.'
        checks.require(grid.ndim != 1 or len(grid) == 4, hint, yours=grid, expected=[1, 3, 5, 7])
        mistakes = {'The two results seem to be in the wrong order.': [20, 20, 40, 70], 'The grid stops short: it should include both start and stop.': [1, 2.5, 4, 5.5], 'The grid seems to span the training values, not start to stop.': [0.5, 4.333333, 8.166667, 12]}
        checks.compare(grid, [1, 3, 5, 7], 'The grid is not `n_points` evenly spaced values from start to stop.', mistakes)
    with checks.part('predictions'):
        predictions = checks.array(predictions)
        hint = 'There is a prediction for each training value, not for each value of the grid.'
        checks.require(predictions.shape != (5,), hint)
        hint = 'The predictions are a column, but they should be flat. Only the features need to be columns: `y` stays flat.'
        checks.require(predictions.shape != (4, 1), hint)
        mistakes = {'x seems to have been sorted without y, so the pairs no longer match.': [30.0, 30.0, 20.0, 100.0], 'Only the nearest row seems to count, whatever k is.': [10.0, 30.0, 50.0, 50.0]}
        checks.compare(predictions, [20.0, 20.0, 40.0, 70.0], "These are not KNN's predictions at the grid's values.", mistakes)

