from otter.test_files import test_case

OK_FORMAT = False

name = "q8_r2_curves"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_r2_curves_example(r2_curves):
    import numpy as np
    import checks
    X = np.array([[11, 43], [4, 41], [9, 88], [8, 90], [7, 97], [5, 12], [11, 80], [10, 17], [15, 25]], dtype=float)
    y = np.array([29.0, 21.0, 42.0, 45.0, 46.0, 17.0, 40.0, 20.0, 31.0])
    raises = {"n_neighbors <= n_samples_fit|'n_neighbors' parameter": "The model's k does not seem to be one of the values in `ks`. Is it given your loop's variable, and not a position, the whole of `ks`, or a `k` left by an earlier cell?"}
    answer = checks.call(r2_curves, X[:6], y[:6], X[6:], y[6:], np.array([3, 1]), raises=raises)
    hint = 'The result should be two lists: the training scores, then the validation scores.'
    pair = checks.parts(answer, 2, hint)
    checks.require(not any(map(np.isscalar, pair)), 'Each of the two results should be a list, with a score for every k.')
    checks.require(len(checks.array(pair[0])) == len(checks.array(pair[1])), 'The two lists have different lengths. Each needs one score for every k.')
    mistakes = {'The two results seem to be in the wrong order.': [[0.26412, 0.556478], [0.778144, 1.0]], 'Both scores seem to be measured on the training rows.': [[0.778144, 1.0], [0.778144, 1.0]], 'The validation scores seem to come from a model fitted to the validation rows.': [[0.778144, 1.0], [0.0, 1.0]], 'The validation rows seem to be among the rows that the model is fitted to.': [[0.93369, 1.0], [0.859358, 1.0]], 'The features do not seem to be scaled when they should be.': [[0.897035, 1.0], [0.504983, -0.041528]], 'The mean and standard deviation seem to come from all the rows, held-out ones included. That is leakage.': [[0.783773, 1.0], [0.671096, 0.556478]], "The held-out rows seem to be scaled by their own mean and standard deviation, not the training rows'.": [[0.778144, 1.0], [0.294574, 0.795681]], 'The scores seem to be in order of increasing k, not in the order of ks.': [[1.0, 0.778144], [0.556478, 0.26412]], 'The true values and the predictions seem to have changed places.': [[0.60985, 1.0], [-1.54273, 0.210059]], 'Only the first k has its scores. Does the function return before its loop has finished?': [[0.778144], [0.26412]], 'Only the last k has its scores. Is a score added to each list in every turn of the loop?': [[1.0], [0.556478]], 'These look like RMSEs, not R squared scores.': [[5.470459, 0.0], [7.015855, 5.446712]], 'There seems to be a pair of scores for each k, not one list of training scores and one of validation scores.': [[0.778144, 0.26412], [1.0, 0.556478]], 'Both kinds of score seem to go into one list. Make two separate lists.': [[0.778144, 0.26412, 1.0, 0.556478], [0.778144, 0.26412, 1.0, 0.556478]]}
    otherwise = 'These are not the R squared scores of scaled KNN fitted to the training rows, for each k in `ks`.'
    checks.compare(checks.array(pair), [[0.778144, 1.0], [0.26412, 0.556478]], otherwise, mistakes, atol=1e-05)

