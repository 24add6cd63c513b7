from otter.test_files import test_case

OK_FORMAT = False

name = "q16_pipeline"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried k = 2 on four training rows.")
def test_fit_scaled_knn_example(fit_scaled_knn):
    import checks
    import numpy as np
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler
    X = np.array([[0.0, 100.0], [1.0, 300.0], [2.0, 200.0], [5.0, 400.0]])
    raises = {'truth value of an array|should be transformers.*class .(function|numpy)': 'Each step should be a scikit-learn object, not an array or a function of your own. `StandardScaler()` takes the place of `standardize`.', 'All intermediate steps should be transformers.*KNeighborsClassifier': 'Only the last step may be the classifier. The scaler goes before it.', 'Last step of Pipeline should implement fit.*class .list': 'Pass the steps to `make_pipeline` one by one, not in a list.', "missing 1 required positional argument: '(X|self)'|Expected an estimator instance": 'Each step should be made with brackets, as in `FirstStep()`.'}
    model = checks.call(fit_scaled_knn, X, np.array(['cat', 'dog', 'cat', 'dog']), 2, raises=raises)
    checks.require(isinstance(model, Pipeline), 'The result should be the fitted pipeline itself.')
    scaler, classifier = (model[0], model[-1])
    checks.require(isinstance(scaler, StandardScaler), "The pipeline's first step should be a `StandardScaler`.")
    checks.require(isinstance(classifier, KNeighborsClassifier), "The pipeline's last step should be a `KNeighborsClassifier`.")
    checks.require(hasattr(scaler, 'mean_') and hasattr(classifier, 'classes_'), 'The pipeline has not been fitted to any data.')
    mistakes = {"The model has scikit-learn's default of five neighbours, not k.": 5}
    checks.compare(classifier.n_neighbors, 2, "The model's number of neighbours is not the `k` that was passed in.", mistakes)
    means = scaler.mean_
    shown = {'yours': {'means that the scaler learned': means}, 'expected': {'means of X_train': X.mean(axis=0)}}
    hint = 'The pipeline seems to be fitted to rows that were already scaled. It should do the scaling itself.'
    checks.require(not checks.same(means, [0, 0]), hint, **shown)
    hint = 'The scaler is fitted to other rows than those in the argument `X_train`.'
    checks.require(checks.same(means, [2, 250]), hint, **shown)

