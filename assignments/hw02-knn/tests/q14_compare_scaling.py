from otter.test_files import test_case

OK_FORMAT = False

name = "q14_compare_scaling"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried k = 7 on 40 training rows and 200 validation rows, made up so that the two sets have different means.")
def test_compare_scaling_example(compare_scaling):
    import checks
    import numpy as np
    rng = np.random.RandomState(8)
    y = np.arange(240) % 3
    X = (rng.normal(size=(240, 2)) + y[:, None] * [2, 0.5]) * [1, 50]
    X[40:] += [1, 100]
    raises = {'inconsistent numbers of samples': 'The rows and the labels on this line belong to different sets. If they come from `standardize`, it returns the rows of its second argument.', 'Expected 2D array, got 1D': 'A model was given a flat array where it needs a table of rows. `fit` and `score` take the rows and then their true labels, and `score` does its own predicting.'}
    answer = checks.call(compare_scaling, X[:40], y[:40], X[40:], y[40:], 7, raises=raises)
    hint = 'The result should be two numbers: the unscaled accuracy, then the scaled one.'
    result = tuple((checks.number(score) for score in checks.parts(answer, 2, hint)))
    expected = (0.39, 0.57)
    hint = 'The models do not seem to use the `k` that is passed in.'
    checks.require(result not in [(0.44, 0.585), (0.425, 0.605), (0.415, 0.61)], hint, expected=expected)
    mistakes = {'The two results seem to be in the wrong order.': [0.57, 0.39], 'The mean and standard deviation seem to come from both sets of rows together. That leaks held-out data.': [0.39, 0.6], "The held-out rows seem to be scaled by their own mean and standard deviation, not the training rows'.": [0.39, 0.73], 'The validation rows seem to supply the mean and standard deviation. The training rows should.': [0.39, 0.545], 'The training rows seem to be scaled, but not the validation rows. If you overwrite `X_train` with its z-scores, it can no longer scale other rows.': [0.39, 0.34], 'The validation rows seem to be scaled, but the model is fitted to unscaled rows.': [0.39, 0.33], 'Both accuracies seem to come from unscaled features.': [0.39, 0.39], 'Both accuracies seem to come from scaled features.': [0.57, 0.57], 'The accuracies seem to be measured on the training rows.': [0.525, 0.825], 'These look like percentages, not fractions between 0 and 1.': [39, 57]}
    otherwise = 'These are not the validation accuracies of KNN on the unscaled and on the standardised features.'
    if checks.same(result[0], expected[0]):
        otherwise = 'The unscaled accuracy is right, but the scaled one is not. Both sets of rows should be in z-scores of the training rows.'
    checks.compare(result, expected, otherwise, mistakes)

