from otter.test_files import test_case

OK_FORMAT = False

name = "q7_inertia"
points = None

@test_case(points=0, hidden=False)
def test_off_center(inertia):
    import numpy as np
    import checks
    toy = np.array([[0.0, 0.0], [0.0, 2.0], [3.0, 1.0], [6.0, 5.0], [7.0, 4.0], [8.0, 6.0]])
    raises = {'IndexError: .*integer': 'A label that picks out a centre must be an integer. `np.zeros` makes floats, and `.astype(int)` converts them.', 'IndexError: index . is out of bounds for axis 0 with size 2': "There are six rows and only two centres. Is a row's number used where its label is needed?"}
    result = checks.call(inertia, toy, np.array([[1.0, 0.0], [8.0, 4.0]]), raises=raises)
    checks.require(not checks.same(result, [1, 5, 5, 5, 1, 4]), 'These are the right squared distances, but they have not been added up.')
    checks.require(not checks.same(result, [11, 10]), 'These are two partial totals, and they have not been added up.')
    mistakes = {'The distances are not squared.': 10.708204, 'This is a mean, not a sum.': 3.5, 'This is a mean over every number in the table, not a sum.': 1.75, 'This counts the distance to every centre, not only to the nearest.': 390, 'This counts the distance to the farthest centre, not to the nearest.': 369, 'The distances were summed before they were squared.': 10.708204 ** 2, "Each row's differences were added up first, and only then squared.": 17, 'This is the square root of the inertia.': 21 ** 0.5, "This takes each centre's nearest row, not each row's nearest centre.": 2, 'This is the inertia of the centres after a step has moved them, not of those passed in.': 12, 'This counts only the first row. Is `return` inside the loop?': 1, 'This counts only the last row. Does the loop add to the total, or replace it?': 4, 'This counts only the first cluster. Is `return` inside the loop?': 11, 'This counts only the last cluster. Does the loop add to the total, or replace it?': 10}
    hint = 'This is not the sum of the squared distances to the nearest centre, which here are 1, 5, 5, 5, 1 and 4.'
    checks.compare(checks.number(result), 21, hint, mistakes)
    result = checks.call(inertia, np.array([[1.0, 2, 3], [8, 8, 9]]), np.array([[0.0, 0, 0], [20, 0, 0], [9, 9, 7]]))
    checks.compare(checks.number(result), 20, 'With three features and three centres, the inertia is wrong.')

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_toy(inertia):
    import numpy as np
    import checks
    toy = np.array([[0.0, 0.0], [0.0, 2.0], [3.0, 1.0], [6.0, 5.0], [7.0, 4.0], [8.0, 6.0]])
    for centers, expected in [([[1.0, 1.0], [7.0, 5.0]], 12), ([[0.0, 0.0], [3.0, 1.0]], 104)]:
        result = checks.number(checks.call(inertia, toy, np.array(centers)))
        checks.compare(result, expected, 'The inertia is not that of the example.')


by_hand = ['sklearn.cluster', 'sklearn.neighbors', 'sklearn.metrics.pairwise_distances_argmin', 'sklearn.metrics.pairwise_distances_argmin_min', 'scipy.cluster.vq', 'scipy.spatial.KDTree', 'scipy.spatial.cKDTree']
