from otter.test_files import test_case

OK_FORMAT = False

name = "q5_lloyd_step"
points = None

@test_case(points=0.5, hidden=False)
def test_toy(lloyd_step):
    import numpy as np
    import checks
    toy = np.array([[0.0, 0.0], [0.0, 2.0], [3.0, 1.0], [6.0, 5.0], [7.0, 4.0], [8.0, 6.0]])
    start = np.array([[0.0, 0.0], [3.0, 1.0]])
    result = checks.call(lloyd_step, toy, start)
    centers, labels = checks.clustering(result, toy, 2)
    hint = 'The centres have not moved, and the labels are a list. For a list, `labels == k` is just `False`, so use `np.array(labels)`.'
    checks.require(not (isinstance(result[1], list) and checks.same(centers, start)), hint)
    with checks.part('new_centers'):
        mistakes = {'These are still the centres that were passed in.': start, 'This is more than one step.': [[1, 1], [7, 5]]}
        hint = 'These are not the centres after one step. If Questions 3 and 4 pass, check what you hand to each function.'
        checks.compare(centers, [[0.0, 1.0], [6.0, 4.0]], hint, mistakes)
    with checks.part('labels'):
        mistakes = {'These labels come from the new centres, not from those passed in.': [0, 0, 0, 1, 1, 1]}
        checks.compare(labels, [0, 0, 1, 1, 1, 1], 'Some rows are not with the nearest of the centres passed in.', mistakes)

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_three_clusters(lloyd_step):
    import numpy as np
    import checks
    X, start = (np.array([[1.0], [2.0], [6.0], [9.0], [20.0]]), np.array([[12.0], [0.0], [5.0]]))
    centers, labels = checks.clustering(checks.call(lloyd_step, X, start), X, 3)
    checks.compare(centers, [[14.5], [1.5], [6]], 'With one feature and three clusters, the new centres are wrong.')
    checks.compare(labels, [1, 1, 2, 0, 0], 'With one feature and three clusters, the labels are wrong.')


by_hand = ['sklearn.cluster', 'sklearn.neighbors', 'sklearn.metrics.pairwise_distances_argmin', 'sklearn.metrics.pairwise_distances_argmin_min', 'scipy.cluster.vq', 'scipy.spatial.KDTree', 'scipy.spatial.cKDTree']
