from otter.test_files import test_case

OK_FORMAT = False

name = "q1_z_scores"
points = None

@test_case(points=0.5, hidden=False)
def test_example(z_scores):
    import numpy as np
    import checks
    raises = {"float64' object (does not support item|is not subscriptable)": 'This is one number where each column needs its own. Without `axis=0`, `mean` and `std` run over the whole table.'}
    result = checks.array(checks.call(z_scores, np.array([[1.0, 10.0], [5.0, 30.0]]), raises=raises))
    mistakes = {'These use the sample standard deviation, which divides by n - 1.': [[-0.707] * 2, [0.707] * 2], 'These look divided by the variance, not the standard deviation.': [[-0.5, -0.1], [0.5, 0.1]], 'The columns are scaled but not centred: the mean was never subtracted.': [[0.5, 1], [2.5, 3]], 'The columns are centred but not scaled: each should end with a standard deviation of 1.': [[-2, -10], [2, 10]], 'Only the mean was divided: without brackets, division happens before subtraction.': [[-0.5, 8], [3.5, 28]], "This is a single column. Does the loop keep each column's result, and return only once it has ended?": [-1, 1], 'This is min-max scaling, from 0 to 1.': [[0, 0], [1, 1]], 'The means and spreads are those of the rows, not of the columns. Check `axis`.': [[-1, -0.6], [-0.111, 1]], 'One mean and one spread were used for the whole table, but each column has its own.': [[-0.942, -0.135], [-0.583, 1.659]], 'One spread was used for the whole table, but each column has its own.': [[-0.179, -0.897], [0.179, 0.897]], 'One mean was used for the whole table, but each column has its own.': [[-5.25, -0.15], [-3.25, 1.85]], "The signs are reversed: a value above its column's mean should have a positive z-score.": [[1, 1], [-1, -1]], 'Rows and columns are mixed up: each column of the result should be that column of `X`, standardised.': [[-1, 1], [-1, 1]]}
    checks.compare(result, [[-1.0, -1.0], [1.0, 1.0]], 'These are not the z-scores of `X`.', mistakes, atol=0.001)

@test_case(points=0, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_three_rows(z_scores):
    import numpy as np
    import checks
    result = checks.array(checks.call(z_scores, np.array([[0.0, 10.0], [2.0, 10.0], [7.0, 40.0]])))
    mistakes = {'These are centred on the median, not the mean.': [[-0.679, 0], [0, 0], [1.698, 2.121]]}
    expected = [[-1.019, -0.707], [-0.34, -0.707], [1.359, 1.414]]
    checks.compare(result, expected, 'The example works, but this table of three rows does not.', mistakes, atol=0.002)


by_hand = ['sklearn.preprocessing', 'scipy.stats.zscore', 'scipy.stats.zmap', 'scipy.cluster.vq']
