from otter.test_files import test_case

OK_FORMAT = False

name = "q6_sklearn"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried k = 4 and k = 2 on five training points.")
def test_fit_knn_example(fit_knn):
    import checks
    import numpy as np
    from sklearn.neighbors import KNeighborsClassifier
    X, y = (np.array([[1.0], [2.0], [3.0], [4.0], [5.0]]), np.array(['cat', 'cat', 'dog', 'dog', 'dog']))
    raises = {"no attribute '_validate_params'": 'The model has not been made yet. `SomeModel` only names a kind of model, and `SomeModel(...)`, with brackets, makes one.', '__init__\\(\\) got an unexpected keyword': 'The setting for k is called `n_neighbors`.', "fit\\(\\) missing 1 required positional argument: 'y'": '`fit` belongs to a model that has been made, as in `SomeModel(...)`, and takes both the rows and their labels.'}
    for k in [4, 2]:
        model = checks.call(fit_knn, X, y, k, raises=raises)
        hint = 'The result should be the fitted `KNeighborsClassifier` itself.'
        checks.require(isinstance(model, KNeighborsClassifier), hint)
        checks.require(hasattr(model, 'classes_'), 'The model has not been fitted to any data.')
        mistakes = {"The model has scikit-learn's default of five neighbours, not k.": 5}
        checks.compare(model.n_neighbors, k, "The model's number of neighbours is not the `k` that was passed in.", mistakes)
    hint = 'The model is fitted to other rows than those in the argument `X_train`.'
    checks.require(model.n_samples_fit_ == 5, hint, yours={'rows fitted': model.n_samples_fit_}, expected={'rows fitted': 5})
    hint = "Nearer rows seem to get a bigger vote. Leave the model's other settings alone."
    checks.require(model.weights in ('uniform', None), hint)

