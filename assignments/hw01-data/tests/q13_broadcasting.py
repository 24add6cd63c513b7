from otter.test_files import test_case

OK_FORMAT = False

name = "q13_broadcasting"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_small_arrays(rescale, size_score):
    import numpy as np
    import checks
    X = np.array([[2.0, 10.0], [4.0, 50.0], [12.0, 40.0]])
    raises = {'broadcast together with shapes \\(3,2\\) \\(3,\\)': 'Shape (3,) is one number for each row, so a summary is on the wrong axis.', 'truth value of an array': "Python's own `min`, `max` and `if` need single values. An array has methods `.min` and `.max`."}
    with checks.part('rescale'):
        mistakes = {'One minimum and one range were used for the whole array.': (X - 2) / 48, 'Each row was rescaled, not each column.': [[0, 1]] * 3, 'This divides by the maximum, not by the range.': (X - [2, 10]) / [12, 50], 'The minimum was not subtracted from the values.': X / [10, 40], 'Only the minimum was divided: division happens before subtraction.': X - [0.2, 0.25], 'The top and the bottom of the fraction each need round brackets: division happens before subtraction.': lambda: X - np.divide([2, 10], [12, 50]) - [2, 10], 'The range needs round brackets: division happens before subtraction.': (X - [2, 10]) / [12, 50] - [2, 10]}
        result = checks.array(checks.call(rescale, X, raises=raises))
        checks.compare(result, [[0, 0], [0.2, 1], [1, 0.75]], 'These are not the rescaled values.', mistakes)
        integers = np.array([[1, 10, 7], [2, 30, 3], [5, 20, 4], [3, 50, 11]])
        expected = np.array([[0, 0, 0.5], [0.25, 0.5, 0], [1, 0.25, 0.125], [0.5, 1, 1]])
        mistakes = {'The results were cut down to integers, like the values that came in.': expected.astype(int)}
        result = checks.array(checks.call(rescale, integers))
        checks.compare(result, expected, 'These are not the rescaled values.', mistakes)
    with checks.part('size_score'):
        mistakes = {'`size_score` gives one number for each column, not for each row.': [0.4, 1.75 / 3], '`size_score` averages the raw values, not the rescaled ones.': [6, 27, 26], '`size_score` is a sum, not a mean.': [0, 1.2, 1.75]}
        result = checks.call(size_score, X, raises=raises)
        hint = '`size_score` gives a single number, and should give one for each row.'
        checks.require(not isinstance(result, float), hint)
        checks.compare(checks.array(result), [0, 0.6, 0.875], "These are not the rows' mean rescaled values.", mistakes)


by_hand = ['sklearn.preprocessing']
