from otter.test_files import test_case

OK_FORMAT = False

name = "q15_five_clusters"
points = None

@test_case(points=0.5, hidden=False)
def test_five_groups(five_clusters):
    import numpy as np
    from sklearn.base import BaseEstimator
    import checks
    checks.answered(five_clusters=five_clusters)
    checks.require(not isinstance(five_clusters, BaseEstimator), 'This is a model. `five_clusters` should be the labels that it gives to the rows.', yours=five_clusters)
    is_pair = isinstance(five_clusters, tuple | list) and len(five_clusters) == 2
    checks.require(not is_pair, 'This is a pair. `five_clusters` should be only one of its halves: the labels of the standardised rows.', yours=five_clusters)
    labels = checks.array(five_clusters)
    checks.require(labels.shape != (333,), 'There are 333 labels, not 342. The nine birds of unknown sex should stay in.')
    labels = checks.partition(labels, 342)
    checks.require(labels.max() > 0, 'Every bird is in one cluster. Does the model predict on rows in the units that it was fitted to?')
    checks.require(labels.max() == 4, 'There should be five different labels.', yours=int(labels.max()) + 1, expected=5)
    table = np.genfromtxt('penguins.csv', delimiter=',', skip_header=1, usecols=(5, 7))
    table = table[~np.isnan(table).any(axis=1)]
    mass, year = sum((table[labels == k].var(axis=0) * (labels == k).mean() for k in range(5))) / table.var(axis=0)
    checks.require(year > 0.8, 'These clusters follow the year, which is not a measurement.')
    checks.require(mass > 0.08, 'These clusters are bands of body mass, as if nothing was standardised.')

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_all_measurements(five_clusters):
    import numpy as np
    import checks
    labels = checks.partition(five_clusters, 342)
    X = np.genfromtxt('penguins.csv', delimiter=',', skip_header=1, usecols=range(2, 6))
    X = X[~np.isnan(X).any(axis=1)]
    found = sum(((X[labels == k].var(axis=0) / X.var(axis=0)).sum() * (labels == k).sum() for k in set(labels)))
    hint = 'These clusters are too loose: their inertia should be about 233. Use k-means on all four measurements, standardised, with restarts.'
    checks.require(found < 245, hint, yours=round(float(found)))

