from otter.test_files import test_case

OK_FORMAT = False

name = "q11_hold_out"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_hold_out_example(hold_out):
    import numpy as np
    import checks
    X = np.array([[0.0, 10.0], [8.0, 15.0], [4.0, 30.0], [6.0, 70.0], [5.0, 20.0]])
    y = np.array([10, 20, 30, 40, 50])

    def check(scale, expected, mistakes):
        answer = checks.call(hold_out, X, y, np.array([3, 1, 4]), scale)
        hint = 'The result should be four arrays: `X_fit`, `y_fit`, `X_held` and `y_held`.'
        X_fit, y_fit, X_held, y_held = map(checks.array, checks.parts(answer, 4, hint))
        hint = 'The four results seem to be in the wrong order. It should be `X_fit, y_fit, X_held, y_held`.'
        checks.require((y_fit.ndim, X_held.ndim) != (2, 1), hint)
        with checks.part('y_fit'):
            mixed_up = {'The held-out rows seem to be among the rows to fit to.': y, 'The held-out rows and the rows to fit to seem to have changed places.': [20, 40, 50], 'The rows seem to be counted from the end. `~` flips a mask of booleans, but `held_rows` holds row numbers.': [10, 20, 40]}
            checks.compare(np.sort(y_fit).tolist(), [10, 30], 'These are not the unscaled targets of the rows that are not held out.', mixed_up)
        with checks.part('y_held'):
            checks.compare(np.sort(y_held).tolist(), [20, 40, 50], 'These are not the unscaled targets of the held-out rows.')
        hint = '`X_fit` is flat, but it should keep the columns of `X`. Without `axis=0`, `np.delete` flattens a table.'
        checks.require(X_fit.ndim != 1, hint)
        for name, features, targets in [('X_fit', X_fit, y_fit), ('X_held', X_held, y_held)]:
            rows = np.searchsorted(y, np.round(targets.astype(float)))
            right = np.array(expected)[rows]
            wrong = {hint: lambda table=table: np.array(table)[rows] for hint, table in mistakes.items()}
            otherwise = 'These are not the features of the right rows, scaled as the question says.'
            if checks.same(np.sort(features, axis=0), np.sort(right, axis=0), atol=0.0001):
                otherwise = 'The rows are not in the same order as their targets.'
            with checks.part(name):
                checks.compare(features, right, otherwise, wrong, atol=0.0001)
    z_scores = [[-1, -1], [3, -0.5], [1, 1], [2, 5], [1.5, 0]]
    check(False, X, {'The features seem to be scaled even when scale is False.': z_scores})
    mistakes = {'The mean and standard deviation seem to come from all the rows, held-out ones included. That is leakage.': [[-1.73369, -0.882053], [1.281423, -0.649934], [-0.226134, 0.046424], [0.527645, 1.903377], [0.150756, -0.417815]], "The held-out rows seem to be scaled by their own mean and standard deviation, not the training rows'.": [[-1.0, -1.0], [1.336306, -0.805387], [1.0, 1.0], [-0.267261, 1.409428], [-1.069045, -0.60404]], '`X_fit` is scaled, but `X_held` is not. Both need the mean and standard deviation that `X_fit` had before it was scaled.': [[-1.0, -1.0], [8.0, 15.0], [1.0, 1.0], [6.0, 70.0], [5.0, 20.0]], 'The features do not seem to be scaled when they should be.': [[0.0, 10.0], [8.0, 15.0], [4.0, 30.0], [6.0, 70.0], [5.0, 20.0]], 'This looks like the sample standard deviation (dividing by n - 1), not the population one.': [[-0.707107, -0.707107], [2.12132, -0.353553], [0.707107, 0.707107], [1.414214, 3.535534], [1.06066, 0.0]], 'The values seem to be divided by the variance, not the standard deviation.': [[-0.5, -0.1], [1.5, -0.05], [0.5, 0.1], [1.0, 0.5], [0.75, 0.0]], 'The values seem to be divided by the standard deviation without being centred.': [[0.0, 1.0], [4.0, 1.5], [2.0, 3.0], [3.0, 7.0], [2.5, 2.0]], 'Only the mean seems to be divided by the standard deviation. Check the order of operations.': [[-1.0, 8.0], [7.0, 13.0], [3.0, 28.0], [5.0, 68.0], [4.0, 18.0]], 'This looks like min-max scaling, not z-scores.': [[0.0, 0.0], [2.0, 0.25], [1.0, 1.0], [1.5, 3.0], [1.25, 0.5]], 'One mean and one standard deviation seem to serve all columns. Each column needs its own.': [[-0.953821, -0.086711], [-0.260133, 0.346844], [-0.606977, 1.647509], [-0.433555, 5.115949], [-0.520266, 0.780399]]}
    check(True, z_scores, mistakes)


by_hand = ['scipy.cluster.vq.whiten', 'scipy.stats.zmap', 'scipy.stats.zscore', 'sklearn.preprocessing']
