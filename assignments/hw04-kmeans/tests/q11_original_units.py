from otter.test_files import test_case

OK_FORMAT = False

name = "q11_original_units"
points = None

@test_case(points=0.5, hidden=False)
def test_example(original_units):
    import numpy as np
    import checks
    centers, X = (np.array([[0.0, 0.0], [2.0, -1.0]]), np.array([[1.0, 10.0], [5.0, 30.0]]))
    result = checks.array(checks.call(original_units, centers, X))
    mistakes = {'These centres are still z-scores.': centers, 'The spread is restored, but not the mean.': [[0, 0], [4, -10]], 'The mean is restored, but not the spread.': [[3, 20], [5, 19]], 'The two operations are undone in the wrong order. The last one done is the first to undo.': [[6, 200], [10, 190]], 'The mean and the standard deviation have changed places.': [[2, 10], [8, -10]], 'The mean was subtracted again. To undo a subtraction, add.': [[-3, -20], [1, -30]], 'The centres were divided by the spread again. To undo a division, multiply.': [[3, 20], [4, 19.9]], 'The centres were standardised a second time.': [[-1.5, -2], [-0.5, -2.1]], 'These use the variance, not the standard deviation.': [[3, 20], [11, -80]], 'These use the sample standard deviation, which divides by n - 1.': [[3, 20], [8.656854, 5.857864]], 'One mean and one spread were used for the whole table, but each column has its own.': [[11.5, 11.5], [33.793497, 0.353252]], 'The means and spreads are those of the rows, not of the columns. Check `axis`.': [[5.5, 17.5], [14.5, 5]]}
    checks.compare(result, [[3.0, 20.0], [7.0, 10.0]], 'These are not the centres in the units of `X`.', mistakes)

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_one_center(original_units):
    import numpy as np
    import checks
    X = np.array([[0.0, 1, 50], [0, 3, 50], [0, 5, 50], [0, 7, 90], [10, 9, 60]])
    result = checks.array(checks.call(original_units, np.array([[1.5, 0, 0]]), X))
    checks.compare(result, [[8.0, 5.0, 60.0]], 'The example works, but one centre with three features does not.')

