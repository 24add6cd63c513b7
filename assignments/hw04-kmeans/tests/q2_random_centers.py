from otter.test_files import test_case

OK_FORMAT = False

name = "q2_random_centers"
points = None

@test_case(points=0.5, hidden=False)
def test_toy(random_centers):
    import numpy as np
    import checks
    toy = np.array([[0.0, 0.0], [0.0, 2.0], [3.0, 1.0], [6.0, 5.0], [7.0, 4.0], [8.0, 6.0]])
    raises = {'must be 1-dimensional|Population must be a sequence': 'This cannot draw from a table. Draw row numbers, and then take those rows of `X`.', 'IndexError: index .* out of bounds for axis 0|larger sample than population': 'Are the row numbers drawn from 0 to `len(X) - 1`, however many rows `X` has?'}
    result = checks.array(checks.call(random_centers, toy, 2, 0, raises=raises))
    checks.require(result.shape != (1, 2, 2), 'The rows are wrapped in one pair of brackets too many. An array of row numbers needs no list around it.')
    if result.shape == (2,):
        checks.require(result.dtype.kind != 'i', 'These look like row numbers, not the rows themselves.')
    rows = checks.array(result, (2, 2)).tolist()
    checks.require(all((row in toy.tolist() for row in rows)), 'Some centres are not rows of `X`.')
    checks.require(rows[0] != rows[1], 'The same row was drawn twice.')
    X = np.arange(24.0).reshape(-1, 2)
    first = checks.array(checks.call(random_centers, X, 12, 1, raises=raises))
    checks.require(len(np.unique(first, axis=0)) == len(first), 'The same row was drawn twice.')
    again = checks.array(checks.call(random_centers, X, 12, 1))
    hint = 'Two calls with the same seed gave different draws. Does the draw come from a generator made with `seed`?'
    checks.require(checks.same(again, first), hint, yours=again)

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_other_seeds(random_centers):
    import numpy as np
    import checks
    X = np.arange(24.0).reshape(-1, 3)
    draws = (checks.array(checks.call(random_centers, X, 4, seed), (4, 3)) for seed in range(5))
    first = set(next(draws).flat)
    hint = 'Every seed gives the same rows, so the draw does not depend on `seed`.'
    if first == set(X[:4].flat):
        hint = 'Every seed gives the same rows, the first `K`. Is the draw made from all the rows of `X`?'
    checks.require(any((set(draw.flat) != first for draw in draws)), hint)


by_hand = ['sklearn.cluster', 'sklearn.neighbors', 'sklearn.metrics.pairwise_distances_argmin', 'sklearn.metrics.pairwise_distances_argmin_min', 'scipy.cluster.vq', 'scipy.spatial.KDTree', 'scipy.spatial.cKDTree']
