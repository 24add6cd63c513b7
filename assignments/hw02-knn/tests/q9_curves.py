from otter.test_files import test_case

OK_FORMAT = False

name = "q9_curves"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried ks = [3, 1] on six training points and five validation points.")
def test_accuracy_curves_example(accuracy_curves):
    import checks
    import numpy as np
    X_train = np.array([[1.0], [12.0], [20.0], [21.0], [26.0], [29.0]])
    X_val = np.array([[3.0], [8.0], [9.0], [17.0], [18.0]])
    y_train, y_val = (np.array([0, 1, 0, 1, 1, 1]), np.array([1, 0, 0, 1, 0]))
    raises = {"'n_neighbors' parameter.*Got (0|np.int..\\(0\\)) instead": 'A model was asked for 0 neighbours. Does the loop run over positions, and not over the values in `ks`?', "'n_neighbors' parameter.*Got array": 'A model was given several values of k at once. Each model takes one value from `ks`.', 'Expected 2D array, got 1D': 'A model was given a flat array where it needs a table of rows. `fit` and `score` take the rows and then their true labels, and `score` does its own predicting.'}
    answer = checks.call(accuracy_curves, X_train, y_train, X_val, y_val, np.array([3, 1]), raises=raises)
    hint = 'The result should be two lists: the training scores, then the validation scores.'
    on_train, on_val = checks.parts(answer, 2, hint)
    expected = [[5 / 6, 1.0], [0.6, 0.2]]
    for scores in (on_train, on_val):
        count = 1 if np.isscalar(scores) else len(checks.array(scores))
        hint = 'There is one score where there should be one for each k. Does the function return inside its loop, or keep only one result?'
        checks.require(count != 1, hint, expected=expected)
        hint = 'Both lists hold all the scores, so they seem to be one list with two names. `a = b = []` makes only one list.'
        checks.require(count != 4 or not checks.same(on_train, on_val), hint, expected=expected)
        checks.require(count == 2, 'Each list should have one score for each k.', expected=expected)
    hint = 'Each entry should be one number, an accuracy, and not an array.'
    checks.require(all((np.ndim(score) == 0 for score in [*on_train, *on_val])), hint, expected=expected)
    result = [checks.array(on_train, (2,)).tolist(), checks.array(on_val, (2,)).tolist()]
    mistakes = {'The two results seem to be in the wrong order.': expected[::-1], 'This looks like a pair of scores for each k. It should be all the training scores, then all the validation scores.': np.transpose(expected), 'These look like percentages, not fractions between 0 and 1.': np.multiply(expected, 100), 'Both scores seem to be measured on the training rows.': [expected[0], expected[0]], 'Both scores seem to be measured on the validation rows.': [expected[1], expected[1]], 'The validation scores seem to come from a model fitted to the validation rows.': [expected[0], [0.6, 1]], 'The models seem to be fitted to the validation rows, not the training rows.': [[2 / 6, 1 / 6], [0.6, 1]], 'The validation rows seem to be among the rows that the model is fitted to.': [[4 / 6, 1], [0.6, 1]], 'The models seem to use k = 1, 2, 3 and so on, not the values in `ks`.': [[1, 4 / 6], [0.2, 0.6]], 'The scores seem to be in order of increasing k, not in the order of `ks`.': [[1, 5 / 6], [0.2, 0.6]]}
    otherwise = 'These are not the accuracies of KNN fitted to the training rows, for each k in `ks`.'
    if all((first == second for first, second in result)):
        otherwise = 'The scores are the same for every k. Does each model use its own k?'
    checks.compare(result, expected, otherwise, mistakes, atol=0.0051)

