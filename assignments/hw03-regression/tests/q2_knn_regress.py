from otter.test_files import test_case

OK_FORMAT = False

name = "q2_knn_regress"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_knn_regress_example(knn_regress):
    import numpy as np
    import checks
    X_train = np.array([[1.0], [2.0], [3.0], [4.0], [5.0], [6.0], [7.0], [8.0]])
    y_train = np.array([10, 20, 40, 84, 160, 320, 640, 1280])
    answer = checks.call(knn_regress, X_train, y_train, np.array([[0.0], [10.0]]), 6)
    checks.require(not np.isscalar(answer), 'The result is one number, but each row of `X_new` needs its own mean.')
    result = checks.array(answer)
    hint = 'The result has k values in all, not one for each new row. Is the mean taken along the wrong axis?'
    checks.require(result.shape != (6,), hint)
    hint = 'There is a prediction for each training row, not for each new row. Have `X_train` and `X_new` changed places?'
    checks.require(result.shape != (8,), hint)
    checks.require(result.shape != (2, 6), 'The result has k values for each new row, not their mean.')
    mistakes = {"These look like the neighbours' medians, not their means.": [62.0, 240.0], "These look like the sums of the neighbours' targets, not their means.": [634, 2524], 'These seem to come from the farthest rows, not the nearest.': [420.666667, 105.666667], 'The very nearest row seems to be left out. A new row is not its own neighbour.': [210.666667, 210.666667], 'One neighbour too many seems to be in the average.': [182.0, 363.428571], 'One neighbour too few seems to be in the average.': [62.8, 496.8], 'Only the nearest row seems to count, whatever k is.': [10.0, 1280.0], 'Three neighbours seem to count, whatever k is.': [23.333333, 746.666667], 'Only the k-th nearest row seems to count, not all of the k nearest.': [320, 40], 'Nearer rows seem to count for more. Each of the k neighbours counts equally.': [57.006803, 618.415546], 'The predictions seem to be cut down to whole numbers. Is the result an array of integers?': [105, 420], "These look like averages of row numbers, not of those rows' targets.": [2.5, 4.5], "These look like averages of the neighbours' features, not of their targets.": [3.5, 5.5], 'Every training row seems to be in the average, not just the k nearest.': [319.25, 319.25], "The second prediction seems to include the first row's neighbours too. Does the total start afresh for each new row?": [105.666667, 526.333333]}
    otherwise = 'These are not the mean targets of the k nearest training rows.'
    checks.compare(result, [105.666667, 420.666667], otherwise, mistakes, atol=0.0001)
    X_train, y_train = (np.array([[3.0, 0.0], [2.0, 2.0], [0.0, 5.0]]), np.array([10.0, 20.0, 40.0]))
    result = checks.array(checks.call(knn_regress, X_train, y_train, np.array([[0.0, 0.0]]), 1))
    checks.compare(result, [20.0], otherwise)


by_hand = ['scipy.spatial.KDTree', 'scipy.spatial.cKDTree', 'sklearn.neighbors']
