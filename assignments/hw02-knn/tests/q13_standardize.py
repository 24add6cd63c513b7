from otter.test_files import test_case

OK_FORMAT = False

name = "q13_standardize"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried five training rows, with means 2 and 20 and standard deviations 2 and 10.")
def test_standardize_example(standardize):
    import checks
    import numpy as np
    X_train = np.array([[1.0, 5.0], [1.0, 15.0], [1.0, 20.0], [1.0, 25.0], [6.0, 35.0]])
    X = np.array([[6.0, 15.0], [3.0, 50.0]])
    raises = {'broadcast together with shapes \\(2,2\\) \\(5,\\)': 'That is one number for each of the five training rows. Each column needs one, so check the `axis`.', 'builtin_function_or_method': 'A method such as `.mean` does nothing until it is called, with brackets.'}
    result = checks.array(checks.call(standardize, X_train, X, raises=raises))
    expected = [[2, -0.5], [0.5, 3]]
    hint = 'The result has a row for each row of `X_train`. It is the rows of `X` that should be standardised.'
    checks.require(result.shape != X_train.shape, hint, expected=expected)
    mistakes = {'The mean and standard deviation seem to come from both sets of rows together. That leaks held-out data.': [[1.504, -0.621], [0.131, 1.913]], "The held-out rows seem to be scaled by their own mean and standard deviation, not the training rows'.": [[1, -1], [-1, 1]], 'The mean seems to come from `X`, not from `X_train`.': [[0.75, -1.75], [-0.75, 1.75]], 'The standard deviation seems to come from `X`, not from `X_train`.': [[2.667, -0.286], [0.667, 1.714]], "This standard deviation seems to divide by n - 1, as pandas does. The question's divides by n.": [[1.789, -0.447], [0.447, 2.683]], 'The values seem to be divided by the variance, not the standard deviation.': [[1, -0.05], [0.25, 0.3]], 'The values seem to be divided by the standard deviation without subtracting the mean.': [[3, 1.5], [1.5, 5]], 'The mean seems to be subtracted, but nothing is divided.': [[4, -5], [1, 30]], 'Only the mean seems to be divided by the standard deviation. Check the order of operations.': [[5, 13], [2, 48]], 'Every sign is reversed. Check the order of the subtraction.': np.negative(expected), 'The columns seem to be scaled by their smallest and largest values. These are not z-scores.': [[1, 0.333], [0.4, 1.5]], 'One mean and one standard deviation seem to serve all columns. Each column needs its own.': [[-0.434, 0.347], [-0.694, 3.382]], 'One mean seems to serve all columns. Each column needs its own.': [[-2.5, 0.4], [-4, 3.9]], 'One standard deviation seems to serve all columns. Each column needs its own.': [[0.347, -0.434], [0.087, 2.601]]}
    otherwise = 'These are not the z-scores of `X`, measured by the columns of `X_train`.'
    checks.compare(result, expected, otherwise, mistakes, atol=0.001)


by_hand = ['scipy.cluster.vq.whiten', 'scipy.stats.zmap', 'scipy.stats.zscore', 'sklearn.preprocessing']
