from otter.test_files import test_case

OK_FORMAT = False

name = "q16_final_score"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_final_score_example(final_score):
    import numpy as np
    import checks
    X = np.array([[11, 43], [4, 41], [9, 88], [8, 90], [7, 97], [5, 12], [11, 80], [10, 17], [15, 25]], dtype=float)
    y = np.array([29.0, 21.0, 42.0, 45.0, 46.0, 17.0, 40.0, 20.0, 31.0])
    raises = {"UnboundLocalError: .*'(rmse|r_squared)'": 'A variable has the same name as the function that you are calling, and hides it. Give the variable another name.'}

    def scores(k, scale):
        answer = checks.call(final_score, X[:6], y[:6], X[6:], y[6:], k, scale, raises=raises)
        return [checks.number(value) for value in checks.parts(answer, 2, 'The result should be two numbers: R squared, then RMSE.')]
    otherwise = 'These are not the test R squared and RMSE of the model fitted to the pool.'
    mistakes = {'The two results seem to be in the wrong order.': [5.754226, 0.504983], 'This looks like the mean squared error, with no square root.': [0.504983, 33.111111], 'The features seem to be scaled even when scale is False.': [0.26412, 7.015855], 'The test rows seem to be among the rows that the model is fitted to.': [0.591362, 5.228129], 'The scores seem to be measured on the rows that the model was fitted to.': [0.897035, 3.72678], 'The true values and the predictions seem to have changed places.': [0.692149, 5.754226]}
    checks.compare(scores(3, False), [0.504983, 5.754226], otherwise, mistakes, atol=1e-05)
    mistakes = {'The features do not seem to be scaled when they should be.': [0.615033, 5.074446], 'The mean and standard deviation seem to come from all the rows, held-out ones included. That is leakage.': [0.793189, 3.719319], "The held-out rows seem to be scaled by their own mean and standard deviation, not the training rows'.": [0.743355, 4.143268]}
    checks.compare(scores(2, True), [0.753322, 4.062019], otherwise, mistakes, atol=1e-05)

