from otter.test_files import test_case

OK_FORMAT = False

name = "q1_nearest_rows"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_nearest_rows_example(nearest_rows):
    import numpy as np
    import checks
    X_train, X_new = (np.array([[10.0], [0.0], [4.0], [7.5]]), np.array([[1.0], [9.0]]))
    result = checks.array(checks.call(nearest_rows, X_train, X_new, 3))
    hint = 'There is a row for each training point, not for each new point. Are the distances the wrong way round?'
    checks.require(result.shape != (4, 2), hint)
    checks.require(result.shape != (2, 4), 'Every training row is listed, not just the k nearest.')
    hint = 'Each new row has one row number, not k of them. `table[:, 2]` picks a single column, and `table[:, :2]` keeps the first two.'
    checks.require(result.shape != (2,), hint)
    hint = 'Only the first new row has its neighbours. The result needs a row for each row of `X_new`.'
    checks.require(not checks.same(result.ravel(), [1, 2, 3]), hint)
    mistakes = {'These seem to come from the farthest rows, not the nearest.': [[0, 3, 2], [1, 2, 3]], 'The very nearest row seems to be left out. A new row is not its own neighbour.': [[2, 3, 0], [3, 2, 1]], 'These are the distances to the nearest rows, not their row numbers.': [[1.0, 3.0, 6.5], [1.0, 1.5, 5.0]], 'These are the right rows, but they are not in order from nearest to farthest.': [[1, 2, 3], [0, 2, 3]], "These look like each row's rank, not the row numbers in order of distance.": [[3, 0, 1], [0, 3, 2]], 'The distances seem to be sorted down each column, not along each row.': [[1, 0, 0], [0, 1, 1]], 'The rows seem to be counted from 1, not from 0.': [[2, 3, 4], [1, 4, 3]], 'These are simply the first k row numbers. Were the distances already sorted when their positions were taken?': [[0, 1, 2], [0, 1, 2]]}
    otherwise = 'These are not the numbers of the k nearest training rows, nearest first.'
    checks.compare(result, [[1, 2, 3], [0, 3, 2]], otherwise, mistakes)
    hint = 'The row numbers are floats, which cannot index an array. `np.zeros` and `np.empty` make floats unless they are given `dtype=int`.'
    checks.require(result.dtype.kind in 'iu', hint)
    X_train = np.array([[3.0, 0.0], [2.0, 2.0], [0.0, 5.0]])
    result = checks.array(checks.call(nearest_rows, X_train, np.array([[0.0, 0.0]]), 2))
    mistakes = {'The neighbours seem to be ranked by Manhattan distance, not Euclidean.': [[0, 1]], 'Only the first feature seems to count. Rows can have any number of features.': [[2, 1]]}
    checks.compare(result, [[1, 0]], otherwise, mistakes)


by_hand = ['scipy.spatial.KDTree', 'scipy.spatial.cKDTree', 'sklearn.neighbors']
