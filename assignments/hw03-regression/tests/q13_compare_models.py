from otter.test_files import test_case

OK_FORMAT = False

name = "q13_compare_models"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_compare_models_example(compare_models):
    import itertools
    import numpy as np
    import checks
    X = np.array([[11, 43], [4, 41], [9, 88], [8, 90], [7, 97], [5, 12], [11, 80], [10, 17], [15, 25]], dtype=float)
    y = np.array([29.0, 21.0, 42.0, 45.0, 46.0, 17.0, 40.0, 20.0, 31.0])
    feature_sets, ks = ({'both': X, 'second': X[:, 1:]}, np.array([3, 2]))
    folds = [np.array([6, 7, 8]), np.array([0, 2, 4]), np.array([1, 3, 5])]
    raises = {'too many values to unpack \\(expected 2': 'If this is the loop over `feature_sets`: a dictionary alone gives only its names, and `.items()` gives each name with its array.', "'list' object has no attribute 'mean'": 'A list has no `.mean()`, as an array does. `np.mean(values)` works on both.'}
    table = checks.frame(checks.call(compare_models, feature_sets, y, ks, folds, raises=raises))
    columns = ['features', 'scale', 'k', 'mean_r2']
    checks.require(set(columns) <= set(table.columns), 'The table needs the columns `features`, `scale`, `k` and `mean_r2`.')
    names, scales, found_ks, scores = (table[column].tolist() for column in columns)
    hint = "The column `features` should hold each set's name, which is its key in `feature_sets`."
    checks.require(all((isinstance(name, str) and name in feature_sets for name in names)), hint)
    hint = "Each entry of `mean_r2` should be one number: the mean of the folds' scores."
    checks.require(all((np.ndim(score) == 0 for score in scores)), hint)
    checks.require(all((np.ndim(k) == 0 for k in found_ks)), 'Each entry of `k` should be one number from `ks`.')
    hint = 'The column `scale` should hold the booleans `False` and `True`, with no quotes around them.'
    checks.require(all((np.ndim(scale) == 0 and scale in (False, True) for scale in scales)), hint)
    checks.require(set(names) == set(feature_sets), 'Some feature sets have no row. Each combination needs one.')
    checks.require(set(scales) == {False, True}, 'Only one value of `scale` has rows. Each combination needs one.')
    checks.require(set(found_ks) >= {2, 3}, 'Some values of k have no row. Each combination needs one.')
    found = list(zip(names, scales, found_ks, strict=True))
    settings = list(itertools.product(feature_sets, [False, True], ks))
    hint = 'The table should have exactly one row for each combination of features, scale and k.'
    checks.require(len(found) == len(settings) and set(found) == set(settings), hint)
    mistakes = {"mean_r2 seems to hold the best fold's score, not the mean over the folds.": [0.71439, 0.863924, 0.26412, 0.914557, 0.71439, 0.863924, 0.71439, 0.863924], "mean_r2 seems to hold the median of the folds' scores, not their mean.": [0.504983, 0.663699, 0.028585, 0.753322, 0.504983, 0.663699, 0.504983, 0.663699], 'The scaled and the unscaled scores seem to have changed places.': [0.093349, 0.463239, 0.353246, 0.714219, 0.353246, 0.581328, 0.353246, 0.581328], 'The features do not seem to be scaled when they should be.': [0.353246, 0.714219, 0.353246, 0.714219, 0.353246, 0.581328, 0.353246, 0.581328], 'The features seem to be scaled even when scale is False.': [0.093349, 0.463239, 0.093349, 0.463239, 0.353246, 0.581328, 0.353246, 0.581328], 'The mean and standard deviation seem to come from all the rows, held-out ones included. That is leakage.': [0.353246, 0.714219, 0.25614, 0.756325, 0.353246, 0.581328, 0.353246, 0.581328], 'Every row seems to be scored with the same set of features.': [0.353246, 0.714219, 0.093349, 0.463239, 0.353246, 0.714219, 0.093349, 0.463239]}
    right = dict(zip(settings, [0.353246, 0.714219, 0.093349, 0.463239, 0.353246, 0.581328, 0.353246, 0.581328], strict=True))
    mistakes = {hint: [dict(zip(settings, column, strict=True))[row] for row in found] for hint, column in mistakes.items()}
    with checks.part('mean_r2'):
        otherwise = "These are not the mean cross-validated scores of each row's features, scale and k."
        checks.compare(scores, [right[row] for row in found], otherwise, mistakes, atol=1e-05)

