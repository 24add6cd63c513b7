from otter.test_files import test_case

OK_FORMAT = False

name = "q12_cross_validation"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_cv_scores_example(cv_scores):
    import numpy as np
    import checks
    X = np.array([[11, 43], [4, 41], [9, 88], [8, 90], [7, 97], [5, 12], [11, 80], [10, 17], [15, 25]], dtype=float)
    y = np.array([29.0, 21.0, 42.0, 45.0, 46.0, 17.0, 40.0, 20.0, 31.0])
    folds = [np.array([6, 7, 8]), np.array([0, 2, 4]), np.array([1, 3, 5])]
    raises = {'must be a 2-dimensional|Expected 2D|array with (dim 3|0 sample)': "The model was not given a table of rows and columns. `hold_out` takes one fold's array of row numbers, not the whole list `folds` or a position in it. It returns `X_fit, y_fit, X_held, y_held`, in that order."}

    def scores(k, scale):
        answer = checks.call(cv_scores, X, y, k, folds, scale, raises=raises)
        checks.require(not np.isscalar(answer), 'The result is one number, but each fold needs its own score.')
        return checks.array(answer)
    otherwise = 'These are not the R squared scores of each fold, predicted from the other rows.'
    mistakes = {'The features seem to be scaled even when scale is False.': [0.753322, 0.914557, -0.278161], 'The held-out rows seem to be among the rows to fit to.': [0.833056, 0.882911, 0.955305], 'The scores seem to be measured on the rows that the model was fitted to.': [0.94965, 0.892164, 0.856789], 'The held-out rows and the rows to fit to seem to have changed places.': [0.570634, -0.238806, -0.154173], 'The true values and the predictions seem to have changed places.': [0.776411, 0.881543, 0.171441], 'The folds seem to be made afresh. Use the ones that are passed in.': [0.854228, 0.791052, 0.615033], 'Only the first fold has a score. Does the function return before its loop has finished?': [0.615033], 'Only the last fold has a score. Is a score added to the list in every turn of the loop?': [0.663699], 'These look like RMSEs, not R squared scores.': [5.074446, 2.677063, 7.170542]}
    checks.compare(scores(2, False), [0.615033, 0.863924, 0.663699], otherwise, mistakes, atol=1e-05)
    mistakes = {'The mean and standard deviation seem to come from all the rows, held-out ones included. That is leakage.': [0.671096, -0.012658, 0.109981], "The held-out rows seem to be scaled by their own mean and standard deviation, not the training rows'.": [0.294574, -0.284107, 0.320736], 'The features do not seem to be scaled when they should be.': [0.504983, -0.159634, 0.71439]}
    checks.compare(scores(3, True), [0.26412, -0.012658, 0.028585], otherwise, mistakes, atol=1e-05)


by_hand = ['sklearn.model_selection']
