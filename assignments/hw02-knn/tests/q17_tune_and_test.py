from otter.test_files import test_case

OK_FORMAT = False

name = "q17_tune_and_test"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried ks = [23, 7, 1] on made-up data: 50 training, 60 validation and 200 test rows.")
def test_tune_and_test_example(tune_and_test):
    import checks
    import numpy as np
    rng = np.random.RandomState(17)
    y = np.arange(310) % 3
    X = (rng.normal(size=(310, 3)) + y[:, None] * [1, 0.3, 0.8]) * [0.2, 90, 4]
    X[50:110, 1] *= 3
    X[110:, 2] *= 2
    X[50:, 0] += 0.1
    sets = (X[:50], y[:50], X[50:110], y[50:110], X[110:], y[110:])
    raises = {"'n_neighbors' parameter.*Got (0|np.int..\\(0\\)) instead": 'A model was asked for 0 neighbours. Does the loop run over positions, and not over the values in `ks`?', "'n_neighbors' parameter.*Got array": 'A model was given several values of k at once. Each model takes one value from `ks`.', 'Expected 2D array, got 1D': 'A model was given a flat array where it needs a table of rows. `fit` and `score` take the rows and then their true labels, and `score` does its own predicting.', "'list' object has no attribute '(arg)?(max|min)'|zero-size array": 'A list seems to be used where an array is needed. `choose_k` takes the scores as an array, and `np.array` makes one from a list.', 'broadcast together with shapes \\((50,3?\\) \\(60|60,3?\\) \\(50),': '`+` adds two arrays item by item. `np.concatenate([a, b])` joins their rows.', 'only integer scalar arrays can be converted': 'An array is given where one whole number is needed. That happens if `np.concatenate([a, b])` lacks its square brackets, or if a list is indexed by an array.'}

    def attempt(ks):
        answer = checks.call(tune_and_test, *sets, np.array(ks), raises=raises)
        hint = 'The result should be two numbers: the chosen k, then the test accuracy.'
        return tuple(map(checks.number, checks.parts(answer, 2, hint)))
    expected = (7, 0.56)
    k, score = attempt([23, 7, 1])
    checks.require(not 0 < k < 1, 'The result should start with the chosen k, and this looks like a score.', expected=expected)
    if k != 7:
        choices = [k, *(attempt(ks)[0] for ks in [[4, 3, 23, 9], [2, 13, 20, 16], [20, 14, 2, 3]])]
        mistakes = {'k seems to be chosen by accuracy on rows that the model was fitted to.': [[1, 3, 2, 3], [1, 4, 2, 2]], 'k seems to be chosen by accuracy on the test rows. They may be used for the final score only.': [[23, 23, 16, 20], [23, 23, 16, 14]], 'The features do not seem to be scaled while k is tuned.': [[23, 23, 20, 14]], 'While k is tuned, the scaler seems to be fitted to held-out rows too. That leaks held-out data.': [[23, 9, 20, 20], [23, 3, 2, 2]], "The validation rows seem to be scaled by their own mean and standard deviation, not the training rows'.": [[23, 9, 13, 14]], 'This is the k with the worst validation accuracy.': [[1, 23, 2, 2]], 'This is the last k that was tried, whatever its score.': [[1, 9, 16, 3]], 'This is the first k that was tried, whatever its score.': [[23, 4, 2, 20]], 'This is the smallest k of all, whatever its score.': [[1, 3, 2, 2]], 'This looks like a position in the array, not a value of k.': [[1, 1, 3, 3]], 'This looks like a position plus one. The values in `ks` need not be 1, 2, 3 and so on.': [[2, 2, 4, 4]]}
        otherwise = 'This is not the k with the best validation accuracy.'
        hint = next((hint for hint in mistakes if choices in mistakes[hint]), otherwise)
        attempt([23, 7, 1])
        checks.require(False, hint, expected=expected)
    mistakes = {'k is right, but the final model seems to be fitted to the training rows alone.': (7, 0.535), 'k is right, but the final model seems to be fitted to the validation rows alone.': (7, 0.615), 'k is right, but the test rows seem to be among those that the final model is fitted to.': (7, 0.695), 'k is right, but the final model seems to be fitted to the test rows.': (7, 0.67), 'k is right, but the score looks like the validation accuracy, not the test accuracy.': (7, 35 / 60), 'k is right, but the final model seems to be scored on the validation rows.': (7, 40 / 60), 'k is right, but the final model seems to be scored on the rows that it was fitted to.': (7, 79 / 110), 'k is right, but the final model seems to use the last k that was tried.': (7, 0.485), 'k is right, but the score seems to come from the last model of the tuning loop, not from a new one.': (7, 0.515), 'k is right, but the final model seems to keep the scaler of the training rows alone.': (7, 0.545), 'k is right, but the final scaler seems to be fitted to the test rows too. That leaks held-out data.': (7, 0.58), 'k is right, but the final model does not seem to scale the features.': (7, 0.415), 'k is right, but the test rows seem to be scaled by their own mean and standard deviation.': (7, 0.595), 'k is right, but the rows and their labels seem to be joined in different orders.': (7, 0.26), 'k is right, but the score looks like a percentage, not a fraction between 0 and 1.': (7, 56)}
    otherwise = 'k is right, but the score is not the test accuracy of the refitted model.'
    checks.compare((int(k), score), expected, otherwise, mistakes)

