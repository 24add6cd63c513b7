from otter.test_files import test_case

OK_FORMAT = False

name = "q4_update_centers"
points = None

@test_case(points=0.5, hidden=False)
def test_toy(update_centers):
    import numpy as np
    import checks
    toy = np.array([[0.0, 0.0], [0.0, 2.0], [3.0, 1.0], [6.0, 5.0], [7.0, 4.0], [8.0, 6.0]])
    start = np.array([[0.0, 0.0], [3.0, 1.0]])
    result = checks.array(checks.call(update_centers, toy, np.array([0, 0, 1, 1, 1, 1]), start))
    first_only = ([[0, 1]], [[0, 1], [0, 0]], [[0, 1], [3, 1]], [0, 1])
    hint = 'Only the first centre was worked out. Does the loop end early, as it would with `return` inside it?'
    checks.require(not any((checks.same(result, each) for each in first_only)), hint)
    no_axis = ([[0.5, 0.5], [5, 5]], [0.5, 5])
    hint = 'Each mean runs over all the features at once, not over one feature at a time.'
    checks.require(not any((checks.same(result, each) for each in no_axis)), hint)
    mistakes = {'These are medians, not means.': [[0, 1], [6.5, 4.5]], 'These are sums, not means.': [[0, 2], [24, 16]], 'Each sum is divided by the number of all the rows, not of the rows in its cluster.': [[0, 1 / 3], [4, 8 / 3]], 'Each centre is the mean of all the rows, not of the rows with its label.': [[4, 3], [4, 3]], 'Only the last centre has moved. Is a line outside the loop that belongs inside it?': [[0, 0], [6, 4]], 'The centres have not moved.': start}
    checks.compare(result, [[0.0, 1.0], [6.0, 4.0]], 'Some centres are not the means of the rows with their label.', mistakes)
    raises = {'ZeroDivisionError': 'No row has the label 1 here, and an empty cluster keeps its centre.'}
    result = checks.call(update_centers, toy, np.zeros(6, dtype=int), start, raises=raises)
    mistakes = {"An empty cluster's centre became NaN, which is the mean of no rows. It should stay where it was. To find out whether a cluster is empty, count its rows: `labels == k` is always as long as `labels`.": [[4, 3], [np.nan, np.nan]], "An empty cluster's centre jumped to the origin. It should stay where it was.": [[4, 3], [0, 0]], 'An empty cluster has vanished from the result. Its centre should stay where it was.': [[4, 3]], 'The labels changed, but the result did not. Use the labels that are passed in.': [[0, 1], [6, 4]]}
    checks.compare(checks.array(result), [[4.0, 3.0], [3.0, 1.0]], 'When every label is 0, centre 0 should be the mean of all the rows, and centre 1 should not move.', mistakes)

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_four_clusters(update_centers):
    import numpy as np
    import checks
    X = np.array([[1.0, 2, 3], [9, 9, 0], [2, 4, 8], [5, 0, 5], [0, 7, 1], [6, 2, 2]])
    centers = np.array([[4.0, 1, 4], [8, 8, 1], [1, 6, 2], [2, 2, 2]])
    result = checks.array(checks.call(update_centers, X, np.array([3, 1, 3, 0, 2, 0]), centers))
    mistakes = {'These are the right means in the wrong order. Row `k` of the result belongs to the label `k`.': [[1.5, 3, 5.5], [9, 9, 0], [5.5, 1, 3.5], [0, 7, 1]], 'The means were cut down to integers. An array of integers cannot hold fractions.': [[5, 1, 3], [9, 9, 0], [0, 7, 1], [1, 3, 5]], 'Only the first two centres move, but there may be any number.': [[5.5, 1, 3.5], [9, 9, 0], [1, 6, 2], [2, 2, 2]]}
    hint = 'With three features and four clusters, some centres are not the means of their rows.'
    checks.compare(result, [[5.5, 1, 3.5], [9, 9, 0], [0, 7, 1], [1.5, 3, 5.5]], hint, mistakes)


by_hand = ['sklearn.cluster', 'sklearn.neighbors', 'sklearn.metrics.pairwise_distances_argmin', 'sklearn.metrics.pairwise_distances_argmin_min', 'scipy.cluster.vq', 'scipy.spatial.KDTree', 'scipy.spatial.cKDTree']
