from otter.test_files import test_case

OK_FORMAT = False

name = "q6_kmeans"
points = None

@test_case(points=0.5, hidden=False)
def test_toy(kmeans):
    import numpy as np
    import checks
    toy = np.array([[0.0, 0.0], [0.0, 2.0], [3.0, 1.0], [6.0, 5.0], [7.0, 4.0], [8.0, 6.0]])
    start = np.array([[0.0, 0.0], [3.0, 1.0]])
    centers, labels = checks.clustering(checks.call(kmeans, toy, start), toy, 2)
    with checks.part('centers'):
        mistakes = {'These are still the starting centres.': start, 'This is the result of a single step. Either the loop stops too soon, or each step starts from the same centres.': [[0, 1], [6, 4]]}
        checks.compare(centers, [[1.0, 1.0], [7.0, 5.0]], 'These are not the centres at convergence. Does Question 5 pass?', mistakes)
    with checks.part('labels'):
        checks.compare(labels, [0, 0, 0, 1, 1, 1], 'The centres are right, but these are not the labels of the last step.')
    raises = {'UnboundLocalError': 'It worked with the default `max_iter`. With `max_iter=1`, the loop should still take one step.'}
    centers, _ = checks.clustering(checks.call(kmeans, toy, start, max_iter=1, raises=raises), toy, 2)
    mistakes = {'With `max_iter=1`, your function takes more than one step.': [[1, 1], [7, 5]], 'With `max_iter=1`, the centres have not moved. They should be those after one step.': start}
    checks.compare(centers, [[0.0, 1.0], [6.0, 4.0]], 'With `max_iter=1`, the centres are not those of one step.', mistakes)

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_longer_run(kmeans):
    import numpy as np
    import checks
    X = np.array([[9.0], [10], [16], [17], [24], [26], [28], [30], [58]])
    centers, labels = checks.clustering(checks.call(kmeans, X, X[:3].copy()), X, 3)
    unfinished = 28 < centers[2, 0] < 45 or (centers[2, 0] == 58 and 9 < centers[0, 0] < 12)
    checks.require(not unfinished, 'The run ends before it has converged. These rows need ten steps.', yours=centers, expected=[[13.0], [27.0], [58.0]])
    checks.compare(centers, [[13.0], [27.0], [58.0]], 'On rows that need ten steps, the final centres are wrong.')
    checks.compare(labels, [0, 0, 0, 0, 1, 1, 1, 1, 2], 'On rows that need ten steps, the final labels are wrong.')


by_hand = ['sklearn.cluster', 'sklearn.neighbors', 'sklearn.metrics.pairwise_distances_argmin', 'sklearn.metrics.pairwise_distances_argmin_min', 'scipy.cluster.vq', 'scipy.spatial.KDTree', 'scipy.spatial.cKDTree']
