from otter.test_files import test_case

OK_FORMAT = False

name = "q4_r_squared"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_r_squared_example(r_squared):
    import numpy as np
    import checks
    y_true = np.array([1, 3, 4, 9])
    raises = {'bitwise_xor|for \\^': 'In Python, `^` is not a power. A square is `** 2`.'}
    result = checks.number(checks.call(r_squared, y_true, np.array([3, 2, 6, 8]), raises=raises))
    mistakes = {'The true values and the predictions seem to have changed places.': 0.56044, 'This looks like the share of the error that remains, not the share that is removed.': 0.28777, 'This looks like the squared correlation, which forgives predictions that are all too high or too low.': 0.743853, 'The baseline seems to use the mean of the predictions, not of the true values.': 0.72028, 'The errors seem to be added up by size, without being squared.': 0.368421, 'This uses the variance of the errors, which overlooks an error that they all share.': 0.741007, 'The top of the fraction seems to be a sum, and the bottom a mean.': -0.151079, 'The top of the fraction seems to be a mean, and the bottom a sum.': 0.928058, 'A square root seems to have crept in. R squared compares the squared errors themselves.': 0.463558, 'The top of the fraction seems to be the RMSE. It should be the sum of the squared errors, with no mean and no root.': 0.9545, 'An RMSE seems to be divided by a variance. The top has had its square root taken, but the bottom has not.': 0.817998, "The fraction seems to be upside down. The baseline's errors go underneath.": -2.475, "The bottom of the fraction is zero. Unless each of the baseline's errors is squared before they are added up, they cancel.": -np.inf, 'The 1 seems to be part of the fraction. Divide first, and then subtract from 1.': -0.258993}
    otherwise = "This is not one minus the model's squared errors over the baseline's."
    checks.compare(result, 0.71223, otherwise, mistakes, atol=1e-05)
    result = checks.number(checks.call(r_squared, np.array([1, 3, 5]), np.array([5, 3, 5])))
    mistakes = {'A negative score seems to be cut off at zero. Predictions can be worse than the mean.': 0, 'A negative score seems to have lost its sign. R squared is not really a square.': 1.0}
    checks.compare(result, -1.0, otherwise, mistakes, atol=1e-05)


by_hand = ['sklearn.metrics']
