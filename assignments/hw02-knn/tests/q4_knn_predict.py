from otter.test_files import test_case

OK_FORMAT = False

name = "q4_knn_predict"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried two new rows with k = 2, one new row with k = 1 to 8, and then three features.")
def test_knn_predict_example(knn_predict):
    import checks
    import numpy as np
    otherwise = 'These are not the labels that the k nearest training rows vote for.'
    raises = {'Cannot cast array data from dtype..<U': 'Labels may be text, and this line needs numbers.', 'could not convert string|invalid literal for int': 'Labels may be text, and this line needs numbers. A list can hold text, but an array from `np.zeros` cannot.', 'arrays used as indices must be of integer': 'Only positions can pick out rows. `np.argsort` gives positions, and `np.sort` gives the values themselves.', 'array is 1-dimensional, but 2 were indexed': 'This line needs a table, and was given a single row. `pairwise_distances` takes all the new rows at once.', '(argmax|argmin) of an empty sequence': 'No labels seem to have reached the vote. Exactly k of them should.'}
    X, y = (np.array([[1.0], [2.0], [3.0], [7.0], [8.0], [9.0]]), np.repeat(['cat', 'dog'], 3))
    answer = checks.call(knn_predict, X, y, np.array([[0.0], [10.0]]), 2, raises=raises)
    result = np.array(answer) if np.isscalar(answer) else checks.array(answer)
    hint = 'These look like the voters of all the new rows. They should vote, to leave one label for each new row.'
    checks.require(not checks.same(result, ['cat', 'cat', 'dog', 'dog']), hint, expected=['cat', 'dog'])
    wrong_shapes = {'There are two new rows, but only one label. Does the function return inside its loop, or keep only one result?': [(), (1,)], 'There is a label for each training row, not each new row. Is the table of distances the wrong way round?': [(6,)], 'There are k values for each new row. They should vote, to leave one label.': [(2, 2)]}
    for hint, shapes in wrong_shapes.items():
        checks.require(result.shape not in shapes, hint, expected=['cat', 'dog'])
    mistakes = {'The farthest rows seem to be voting, not the nearest.': ['dog', 'cat'], 'The labels are cut short. An array made with `dtype=str` holds one letter per entry.': ['c', 'd'], 'These look like row numbers. The rows should vote with their labels in `y_train`.': [0, 4]}
    hint = 'The new row at 10 gets the wrong label, though its nearest rows are all dogs. Print the positions that you pick for it.'
    checks.require(not checks.same(result, ['cat', 'cat']), hint, expected=['cat', 'dog'])
    checks.compare(result, ['cat', 'dog'], otherwise, mistakes)
    X = np.arange(1.0, 10.0).reshape(-1, 1)
    y = np.array(['bee', 'cat', 'ant', 'ant', 'cat', 'cat', 'cat', 'ant', 'bee'])

    def predict(k):
        return checks.array(checks.call(knn_predict, X, y, np.array([[0.0]]), k, raises=raises), (1,))
    labels = [str(predict(k)[0]) for k in range(1, 9)]
    mistakes = {'The very nearest row seems to be left out. A new row is not its own neighbour.': 'cat ant ant ant cat cat cat cat', 'One neighbour too many seems to be voting.': 'bee ant ant ant cat cat cat cat', 'One neighbour too few seems to be voting.': 'bee bee bee ant ant ant cat cat', 'Only the nearest row seems to count, whatever k is.': 'bee bee bee bee bee bee bee bee', 'Three neighbours seem to vote, whatever k is.': 'ant ant ant ant ant ant ant ant', 'Only the k-th nearest row seems to count, not all of the k nearest.': 'bee cat ant ant cat cat cat ant', 'Only one row seems to vote, the one just after the k nearest. `[k]` picks one item, and `[:k]` picks the first k.': 'cat ant ant cat cat cat ant bee', 'The label that sorts last seems to win, however few votes it has.': 'bee cat cat cat cat cat cat cat', 'The labels seem to be averaged as if they were numbers. They should be counted.': 'bee cat bee bee bee bee bee bee', 'Nearer rows seem to get a bigger vote. Each of the k neighbours gets one.': 'bee bee bee bee bee bee cat cat', "A tied vote seems to go to the nearest neighbour's label, not to the label that sorts first.": 'bee bee bee ant cat cat cat cat', 'A tied vote seems to go to the label that sorts last.': 'bee cat cat ant cat cat cat cat'}
    hint = next((hint for hint in mistakes if mistakes[hint].split() == labels), otherwise)
    for k, expected in enumerate(['bee', 'bee', 'ant', 'ant', 'ant', 'cat', 'cat', 'cat'], start=1):
        if labels[k - 1] != expected:
            checks.compare(predict(k), [expected], hint)
    X = np.array([[0.0, 0.0, 9.0], [5.0, 0.0, 0.0], [3.0, 3.0, 0.0], [9.0, 9.0, 9.0]])
    X_new = np.array([[0.0, 0.0, 0.0], [8.0, 8.0, 8.0], [6.0, 0.0, 1.0]])
    answer = checks.call(knn_predict, X, np.array([10, 20, 30, 40]), X_new, 1, raises=raises)
    mistakes = {"The neighbours seem to be ranked by the sum of the differences' sizes, not by Euclidean distance.": [20, 40, 20], 'Some columns seem to be left out of the distance. Rows can have any number of features.': [10, 40, 20]}
    checks.compare(checks.array(answer), [30, 40, 20], otherwise, mistakes)


by_hand = ['scipy.spatial.KDTree', 'scipy.spatial.cKDTree', 'sklearn.neighbors']
