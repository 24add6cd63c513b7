from otter.test_files import test_case

OK_FORMAT = False

name = "q10_fit_clusters"
points = None

@test_case(points=0.5, hidden=False)
def test_toy(fit_clusters):
    import numpy as np
    from sklearn.pipeline import Pipeline
    import checks
    toy = np.array([[0.0, 0.0], [0.0, 2.0], [3.0, 1.0], [6.0, 5.0], [7.0, 4.0], [8.0, 6.0]])
    raises = {'TypeError: kmeans\\(\\)': '`kmeans` is your own function. The one from scikit-learn is spelt `KMeans`.', "Last step of Pipeline.*class '(list|tuple)'": '`make_pipeline` takes its steps as separate arguments, with no list around them.'}
    model = checks.call(fit_clusters, toy, 2, raises=raises)
    checks.require(isinstance(model, Pipeline), 'The result should be the whole pipeline.')
    clusterer = model[-1]
    checks.require(hasattr(clusterer, 'n_clusters'), "The pipeline's last step should be the `KMeans`.")
    checks.require(hasattr(clusterer, 'cluster_centers_'), 'The pipeline has not been fitted to `X`.')
    checks.require(clusterer.n_clusters == 2, 'The number of clusters does not follow `K`.', yours=clusterer.n_clusters, expected=2)
    hint = "The pipeline's `predict` does not find the example's clusters. Was the whole pipeline fitted to the raw rows `X`?"
    checks.compare(checks.partition(model.predict(toy), 6), [0, 0, 0, 1, 1, 1], hint)
    restarts = clusterer.n_init
    checks.require(restarts != 'auto' and restarts >= 10, '`KMeans` makes fewer than 10 restarts: see its `n_init`.', yours=restarts)

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_settings(fit_clusters):
    import numbers
    import numpy as np
    from sklearn.pipeline import Pipeline
    import checks
    X = np.array([[1.0, 10.0], [5.0, 30.0]])
    model = checks.call(fit_clusters, X, 1)
    checks.require(isinstance(model, Pipeline), 'The result should be the whole pipeline.')
    checks.require(len(model) == 2, 'The pipeline should have two steps: a scaler, then `KMeans`.')
    scaler, clusterer = (model[0], model[-1])
    checks.require(hasattr(clusterer, 'n_clusters'), "The pipeline's last step should be the `KMeans`.")
    checks.require(hasattr(clusterer, 'cluster_centers_'), 'The pipeline has not been fitted to `X`.')
    checks.require(clusterer.n_clusters == 1, 'The number of clusters does not follow `K`.', yours=clusterer.n_clusters, expected=1)
    mistakes = {'The pipeline was fitted to rows that were already standardised. It does that itself.': X}
    checks.compare(checks.array(scaler.transform(X)), [[-1, -1], [1, 1]], 'The first step does not turn `X` into its z-scores.', mistakes)
    seed = clusterer.random_state
    checks.require(isinstance(seed, numbers.Integral), '`KMeans` has no fixed seed, so each run can differ: see its `random_state`.')

