from otter.test_files import test_case

OK_FORMAT = False

name = "q3_assign_clusters"
points = None

@test_case(points=0.5, hidden=False)
def test_toy(assign_clusters):
    import numpy as np
    import checks
    toy = np.array([[0.0, 0.0], [0.0, 2.0], [3.0, 1.0], [6.0, 5.0], [7.0, 4.0], [8.0, 6.0]])
    start = np.array([[0.0, 0.0], [3.0, 1.0]])
    result = checks.call(assign_clusters, toy, start)
    checks.require(not np.isscalar(result), 'This is a single number, but each row of `X` needs a label of its own.')
    result = checks.array(result)
    squared = np.array([[0, 10], [4, 10], [10, 0], [61, 25], [65, 25], [100, 50]])
    hint = 'This is the whole table of distances. Each row still needs the position of its smallest one.'
    checks.require(not any((checks.same(result, each) for each in (squared, squared.T, squared ** 0.5, squared.T ** 0.5))), hint)
    mistakes = {'Each row went to its farthest centre.': [1, 1, 0, 0, 0, 0], 'These labels count from 1, not from 0.': [1, 1, 2, 2, 2, 2], "This is each centre's nearest row, not each row's nearest centre.": [0, 2], 'These are the distances to the nearest centre, not its number.': np.sqrt([0, 4, 0, 25, 25, 50]), 'These are the squared distances to the nearest centre, not its number.': [0, 4, 0, 25, 25, 50], 'These are the nearest centres themselves, not their numbers.': start[[0, 0, 1, 1, 1, 1]], 'There is one label for six rows. Is `return` inside the loop over the rows?': [0], "There is one label for six rows. Does the loop keep only the last row's label?": [1], 'Every row has the label 0. Does each row get one distance to each centre, worked out afresh?': [0] * 6}
    if len(result) == 12:
        checks.require(result.ndim > 1, 'There is a label for each pair of a row and a centre. Is a line indented too far?')
    hint = 'Some rows are not with their nearest centre.'
    if result.dtype.kind == 'i' and (result > 1).any():
        hint = 'With two centres, each label is 0 or 1. Does each row get exactly one distance to each centre?'
    checks.compare(result, [0, 0, 1, 1, 1, 1], hint, mistakes)
    result = checks.call(assign_clusters, np.array([[0.0, 0.0]]), np.array([[2.0, 2.0], [3.0, 0.0]]))
    mistakes = {'The point (0, 0) is nearer to (2, 2) than to (3, 0). Is each difference squared before the sum is taken?': [1]}
    checks.compare(checks.array(result), [0], 'The label of a single row is wrong.', mistakes)

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_four_centers(assign_clusters):
    import numpy as np
    import checks
    X = np.array([[1.0, 0, 7], [7, 2, 5], [1, 7, 5], [7, 0, 4], [5, 0, 0]])
    centers = np.array([[9.0, 4, 9], [4, 9, 0], [7, 0, 0], [5, 3, 0]])
    result = checks.array(checks.call(assign_clusters, X, centers))
    mistakes = {'These labels come from Manhattan distance, which adds up the differences without squaring them.': [2, 2, 1, 2, 2], 'The differences were summed before they were squared.': [3, 1, 1, 1, 2], 'Only the first two features count in your distance, but there may be any number.': [3, 2, 1, 2, 2], 'Only the first two centres are tried, but there may be any number.': [0, 0, 1, 0, 1], 'The last centre is never chosen. Does your code try every centre, however many there are?': [0, 0, 1, 2, 2]}
    hint = 'With three features and four centres, some rows are not with their nearest centre.'
    checks.compare(result, [3, 0, 1, 2, 2], hint, mistakes)


by_hand = ['sklearn.cluster', 'sklearn.neighbors', 'sklearn.metrics.pairwise_distances_argmin', 'sklearn.metrics.pairwise_distances_argmin_min', 'scipy.cluster.vq', 'scipy.spatial.KDTree', 'scipy.spatial.cKDTree']
