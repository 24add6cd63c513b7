from otter.test_files import test_case

OK_FORMAT = False

name = "q2_distances"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried an A of 2 rows and a B of 4 rows, with 3 features.")
def test_pairwise_distances_example(pairwise_distances):
    import checks
    import numpy as np
    A = np.array([[1.0, 2.0, 2.0], [3.0, -1.0, 8.0]])
    B = np.array([[0.0, 0.0, 0.0], [1.0, 2.0, 2.0], [4.0, 6.0, 14.0], [3.0, 3.0, 5.0]])
    raises = {'arrays can be converted to Python scalars': "This function takes one number at a time. NumPy's, such as `np.sqrt`, take whole arrays.", 'could not be broadcast': 'Compare the shapes in this error with the table of steps in the question.'}
    answer = checks.call(pairwise_distances, A, B, raises=raises)
    result = np.array(answer) if np.isscalar(answer) else checks.array(answer)
    hint = 'The result still has an axis for the features. They have not been summed.'
    checks.require(result.shape != (2, 4, 3), hint, shape=(2, 4))
    hint = 'The sum seems to run along the wrong axis. It should remove the axis of the features.'
    checks.require(result.shape not in [(2, 3), (4, 3)], hint, shape=(2, 4))
    expected = np.sqrt([[9, 0, 169, 14], [74, 49, 86, 25]])
    hint = 'Some results are NaN, as the square root of a negative number is. Is each whole difference squared?'
    checks.require(result.dtype.kind != 'f' or not np.isnan(result).any(), hint, expected=expected)
    mistakes = {'These look like squared distances.': expected ** 2, 'The sizes of the differences seem to be added up. The square root should come after the sum of the squares.': [[5, 0, 19, 6], [12, 11, 14, 7]], 'The differences seem to be added up before they are squared, so they can cancel.': [[5, 0, 19, 6], [10, 5, 14, 1]], 'The squared differences seem to be averaged, not summed.': expected / 3 ** 0.5, 'The table is transposed: its rows should go with A, and its columns with B.': expected.T, 'Only the first two columns seem to count. Rows can have any number of features.': np.sqrt([[5, 0, 25, 5], [10, 13, 50, 16]]), 'The distances seem to be cut down to whole numbers. Is the result an array of integers?': np.floor(expected), 'All the squares seem to be summed into one number. Sum along one axis only.': 426 ** 0.5}
    otherwise = 'These are not the Euclidean distances between the rows of A and the rows of B.'
    checks.compare(result, expected, otherwise, mistakes, atol=0.0001)


by_hand = ['scipy.cluster.vq', 'scipy.spatial', 'scipy.spatial.distance', 'sklearn.metrics.DistanceMetric', 'sklearn.metrics.pairwise', 'sklearn.neighbors']
