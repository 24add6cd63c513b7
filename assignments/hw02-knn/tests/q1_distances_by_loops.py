from otter.test_files import test_case

OK_FORMAT = False

name = "q1_distances_by_loops"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried an A of 2 rows and a B of 4 rows, with 3 features.")
def test_distances_by_loops_example(distances_by_loops):
    import checks
    import numpy as np
    A = np.array([[1.0, 2.0, 2.0], [3.0, -1.0, 8.0]])
    B = np.array([[0.0, 0.0, 0.0], [1.0, 2.0, 2.0], [4.0, 6.0, 14.0], [3.0, 3.0, 5.0]])
    raises = {'only integer scalar arrays can be converted': 'An array is given where one whole number is needed. `range` and `np.zeros` take counts, such as `len(A)`.', 'IndexError: index . is out of bounds': 'A position runs past the end. Rows of the table go with `A` and its columns with `B`, and the two can differ in length.', 'arrays can be converted to Python scalars': "This function takes one number at a time. NumPy's, such as `np.sqrt`, take whole arrays.", 'too many values to unpack .expected 2': 'Rows can have any number of features, and these have three.', 'setting an array element with a sequence': 'An entry of the table holds one number, and this line gives it several. Are the squares summed?', 'arrays used as indices must be of integer': 'An index has to be a position. `for a in A` gives whole rows, and `for i in range(len(A))` gives positions.', "Cannot interpret '.' as a data type": '`np.zeros` takes its shape as one argument, in brackets of its own.'}
    answer = checks.call(distances_by_loops, A, B, raises=raises)
    result = np.array(answer) if np.isscalar(answer) else checks.array(answer)
    expected = np.sqrt([[9, 0, 169, 14], [74, 49, 86, 25]])
    hint = 'Some results are NaN, as the square root of a negative number is. Is each whole difference squared?'
    checks.require(result.dtype.kind != 'f' or not np.isnan(result).any(), hint, expected=expected)
    mistakes = {'These look like squared distances.': expected ** 2, 'The sizes of the differences seem to be added up. The square root should come after the sum of the squares.': [[5, 0, 19, 6], [12, 11, 14, 7]], 'The differences seem to be added up before they are squared, so they can cancel.': [[5, 0, 19, 6], [10, 5, 14, 1]], 'The squared differences seem to be averaged, not summed.': expected / 3 ** 0.5, 'The table is transposed: its rows should go with A, and its columns with B.': expected.T, 'Only the first two columns seem to count. Rows can have any number of features.': np.sqrt([[5, 0, 25, 5], [10, 13, 50, 16]]), 'The distances seem to be cut down to whole numbers. Is the result an array of integers?': np.floor(expected), 'Only the first row is filled in. Does the function return before its loops finish?': [expected[0], [0, 0, 0, 0]], 'Only the first entry is filled in. Does the function return before its loops finish?': [[3, 0, 0, 0], [0, 0, 0, 0]], 'Only the first row comes back. Does the function return before its loops finish?': expected[:1], 'Only the first distance comes back. Does the function return before its loops finish?': 3, 'Only the last distance comes back. Each one needs its own place in a table.': 5, 'Only the last column is filled in. Is the line that stores a distance inside both loops?': expected * [0, 0, 0, 1], "Each row of the table repeats one distance. Does the inner loop's position pick the row of `B`?": [[3] * 4, [7] * 4], 'Every entry is still zero. Is each distance stored in the table?': 0 * expected, 'The distances are right, but they are in one flat list. The table needs a row for each row of A.': expected.ravel(), 'Every row holds all the distances. Each row of A needs a new list of its own.': [expected.ravel()] * 2, 'Only the last feature seems to count. The squares of all the differences should be added up.': [[2, 0, 12, 3], [8, 6, 6, 3]], 'The sum seems to carry over from one pair of rows to the next. It should start from zero for each pair.': np.sqrt([[9, 9, 178, 192], [266, 315, 401, 426]])}
    otherwise = 'These are not the Euclidean distances between the rows of A and the rows of B.'
    checks.compare(result, expected, otherwise, mistakes, atol=0.0001)


by_hand = ['scipy.cluster.vq', 'scipy.spatial', 'scipy.spatial.distance', 'sklearn.metrics.DistanceMetric', 'sklearn.metrics.pairwise', 'sklearn.neighbors']
