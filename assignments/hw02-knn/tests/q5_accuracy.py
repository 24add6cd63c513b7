from otter.test_files import test_case

OK_FORMAT = False

name = "q5_accuracy"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried seven predictions, five of them right.")
def test_accuracy_example(accuracy):
    import checks
    import numpy as np
    y_true = np.array(['cat', 'dog', 'dog', 'dog', 'cat', 'dog', 'dog'])
    y_pred = np.array(['cat', 'dog', 'cat', 'dog', 'dog', 'dog', 'dog'])
    raises = {'truth value of an array': '`==` on two arrays gives a True or False for each row, and `if` can take only one.'}
    result = checks.number(checks.call(accuracy, y_true, y_pred, raises=raises))
    hint = 'The result seems to be rounded.'
    checks.require(result not in [0.7, 0.71, 0.714, 0.7143, 0.71429], hint, expected=5 / 7)
    mistakes = {'This looks like the number of right predictions, not their fraction.': 5, 'This looks like a percentage, not a fraction between 0 and 1.': 500 / 7, 'This looks like the fraction of wrong predictions.': 2 / 7, 'A score of 1 says that every prediction is right, but two of these are wrong. Count only the matches.': 1, 'Only one right prediction seems to be counted. Does the count add up over all the rows before it is returned?': 1 / 7, "This looks like the average of each class's accuracy. Every row should count equally.": 0.65, 'Every label seems to be compared with every prediction. Is one array a column, of shape (n, 1)?': 29 / 49}
    checks.compare(result, 5 / 7, 'This is not the fraction of rows whose prediction is right.', mistakes)


by_hand = ['sklearn.metrics']
