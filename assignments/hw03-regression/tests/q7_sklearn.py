from otter.test_files import test_case

OK_FORMAT = False

name = "q7_sklearn"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_fit_regressor_example(fit_regressor):
    import numpy as np
    import checks
    X = np.array([[11, 43], [4, 41], [9, 88], [8, 90], [7, 97], [5, 12]], dtype=float)
    y = np.array([29.0, 21.0, 42.0, 45.0, 46.0, 17.0])
    raises = {'intermediate steps should be transformers': 'A pipeline runs its steps in order, so the scaler comes first and the regressor last.', 'KNeighborsRegressor.*unexpected keyword': "scikit-learn's name for k is `n_neighbors`, in the American spelling."}

    def check(k, scale, mistakes, expected):
        model = checks.call(fit_regressor, X, y, k, scale, raises=raises)
        checks.require(hasattr(model, 'predict'), 'The result should be a scikit-learn model that can `predict`.')
        checks.require(hasattr(model, 'n_features_in_'), 'The model has not been fitted to any data.')
        otherwise = 'The model does not predict as KNN regression would with this k and this choice of scaling.'
        with checks.part('model.predict(X_train)'):
            checks.compare(model.predict(X), expected, otherwise, mistakes)
    mistakes = {"The model seems to use scikit-learn's default of five neighbours, whatever k is.": [30.8, 30.8, 36.6, 36.6, 36.6, 30.8], 'The features seem to be scaled even when scale is False.': [38.666667, 28.0, 44.333333, 44.333333, 44.333333, 22.333333], "This predicts like a classifier, which picks one neighbour's value and does not average.": [17.0, 17.0, 42.0, 42.0, 42.0, 17.0]}
    check(3, False, mistakes, [22.333333, 22.333333, 44.333333, 44.333333, 44.333333, 22.333333])
    mistakes = {"The model seems to use scikit-learn's default of five neighbours, whatever k is.": [35.8, 34.2, 36.6, 36.6, 36.6, 31.6], 'The features do not seem to be scaled when they should be. Does your `if` choose the pipeline when `scale` is `True` (with no quotes), and is that the model that you return?': [25.0, 25.0, 43.5, 43.5, 45.5, 19.0], 'The training rows seem to be scaled, but not the rows to be predicted. The scaler has to be a step of the model.': [44.0, 45.5, 45.5, 45.5, 45.5, 44.0], "This predicts like a classifier, which picks one neighbour's value and does not average.": [29.0, 17.0, 42.0, 42.0, 45.0, 17.0]}
    check(2, True, mistakes, [35.5, 19.0, 43.5, 43.5, 45.5, 19.0])

