from otter.test_files import test_case

OK_FORMAT = False

name = "q8_best_run"
points = None

@test_case(points=0.5, hidden=False)
def test_rectangle(best_run):
    import numpy as np
    import checks
    X = np.array([[0.0, 0.0], [0.0, 2.0], [6.0, 0.0], [6.0, 2.0]])
    result = checks.call(best_run, X, np.array([X[[0, 1]], X[[0, 2]]]))
    hint = "The result should be the best run's pair `(centers, labels)`, and nothing else."
    checks.require(not any(map(np.isscalar, checks.parts(result, 2, hint))), hint)
    centers, labels = checks.clustering(result, X, 2)
    mistakes = {'This is the run that got stuck, at an inertia of 36. The other run ends at 4.': [[3, 0], [3, 2]], 'These are starting centres, not final ones.': X[[0, 2]]}
    checks.compare(centers, [[0.0, 1.0], [6.0, 1.0]], 'The centres are not those of the example. Do Questions 6 and 7 pass?', mistakes)
    checks.compare(labels, [0, 0, 1, 1], 'The centres are right, but the labels are not those of the same run.')

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_four_starts(best_run):
    import numpy as np
    import checks
    X = np.array([[1.0], [9], [14], [18], [19], [23]])
    starts = np.array([[1.0, 18, 19], [1, 9, 18], [1, 14, 23], [1, 18, 23]])[:, :, None]
    centers, labels = checks.clustering(checks.call(best_run, X, starts), X, 3)
    mistakes = {'This is the last run, not the best. The four runs end at inertias of 48, 41, 26.5 and 46.': [[5], [17], [23]], 'This run starts best, but another ends better. Are you scoring the centres that `kmeans` returns?': [[1], [9], [18.5]], 'This run has taken only one step. Each run should go on until it converges.': [[1], [41 / 3], [21]]}
    hint = 'This is not the best run. The four runs end at inertias of 48, 41, 26.5 and 46.'
    with checks.part('centers'):
        checks.compare(centers, [[1], [11.5], [20]], hint, mistakes)
    with checks.part('labels'):
        mistakes = {"These are the best run's centres with the last run's labels.": [0, 0, 1, 1, 1, 2]}
        checks.compare(labels, [0, 1, 1, 2, 2, 2], 'The centres are right, but the labels are not those of the same run.', mistakes)


by_hand = ['sklearn.cluster', 'sklearn.neighbors', 'sklearn.metrics.pairwise_distances_argmin', 'sklearn.metrics.pairwise_distances_argmin_min', 'scipy.cluster.vq', 'scipy.spatial.KDTree', 'scipy.spatial.cKDTree']
