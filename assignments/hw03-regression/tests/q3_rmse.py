from otter.test_files import test_case

OK_FORMAT = False

name = "q3_rmse"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_rmse_example(rmse):
    import numpy as np
    import checks
    answer = checks.call(rmse, np.array([10, 20, 30]), np.array([12, 15, 23]))
    hint = 'The result has a value for each row, but RMSE is one number. Are the squared errors averaged?'
    checks.require(np.shape(answer) != (3,), hint)
    mistakes = {'This looks like the mean squared error, with no square root.': 26.0, 'This looks like the mean absolute error. Check the order of the square, the mean and the root.': 4.666667, 'The squared errors seem to be summed, not averaged.': 8.831761, 'The errors seem to be averaged before they are squared, so they can cancel.': 3.333333, 'This looks like the standard deviation of the errors, which overlooks an error that they all share.': 3.858612, 'Every true value seems to be compared with every prediction. Is one array a column, of shape (n, 1)?': 9.966611, 'The division by n seems to come after the square root. It belongs inside it.': 2.94392, 'The sum seems to be divided by n - 1, not by n.': 6.244998, 'The values seem to be squared before they are subtracted. Square each error.': 12.935739, 'This is what `^ 2` gives. In Python, `^` is not a power: a square is `** 2`.': 1.632993, 'This is half of the mean squared error, not its square root. Python reads `x ** 1/2` as `(x ** 1) / 2`.': 13.0, 'The result is NaN, as the square root of a negative number is. Is the whole of each error squared?': np.nan}
    otherwise = 'This is not the square root of the mean of the squared errors.'
    checks.compare(checks.number(answer), 5.09902, otherwise, mistakes)


by_hand = ['sklearn.metrics']
