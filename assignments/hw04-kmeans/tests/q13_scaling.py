from otter.test_files import test_case

OK_FORMAT = False

name = "q13_scaling"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_example(cluster_both_ways):
    import numpy as np
    from sklearn.base import BaseEstimator
    import checks
    X = np.array([[0.0, 0.0, 0.0], [0.0, 1.0, 1.0], [100.0, 0.0, 0.0], [100.0, 1.0, 1.0]])
    raises = {"'Pipeline' object has no attribute": "What `KMeans` has learnt belongs to the pipeline's last step, `model[-1]`. The pipeline itself gives labels with `.predict(X)`.", "'int' object (is not|has no)|type 'int' has no len": 'Is `K` passed where centres are needed? Your own `kmeans` and `best_run` take starting centres, not their number.'}
    result = checks.parts(checks.call(cluster_both_ways, X, 2, raises=raises), 2, 'The result should be a pair: `(raw_labels, scaled_labels)`.')
    found = []
    for name, labels in zip(['raw_labels', 'scaled_labels'], result, strict=True):
        with checks.part(name):
            checks.require(not isinstance(labels, BaseEstimator), 'This is a model. Return the labels that it gives to the rows.', yours=labels)
            found.append(checks.partition(labels, 4))
            checks.require(found[-1].max() > 0, 'Every row is in one cluster. Does the model predict on rows in the units that it was fitted to?', yours=labels)
            checks.require(found[-1].max() == 1, 'There are more than `K` clusters.', yours=labels)
    raw, scaled = ([0, 0, 1, 1], [0, 1, 0, 1])
    mistakes = {'The two results are in the wrong order: the raw labels come first.': [scaled, raw], 'Both results are the raw clusters. Is the second side fitted to standardised rows, and with restarts?': [raw, raw], 'Both results are the scaled clusters. Is the first side fitted to the raw rows, with no scaler, and with restarts?': [scaled, scaled]}
    hint = "These are not the example's clusters, under any numbering. Does each side get its restarts, and predict on the rows that it was fitted to?"
    checks.compare(found, [raw, scaled], hint, mistakes)
    if checks.is_watched():
        moved = [checks.partition(labels, 4) for labels in checks.array_pair(checks.call(cluster_both_ways, X + 50, 2))]
        hint = 'Adding 50 to every value should change no cluster. Does each model predict on rows in the units that it was fitted to? A pipeline standardises them itself.'
        checks.compare(moved, [raw, scaled], hint)

