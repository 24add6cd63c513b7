from otter.test_files import test_case

OK_FORMAT = False

name = "q15_best_setting"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_best_setting_example(best_setting):
    import numpy as np
    import pandas as pd
    import checks
    settings = [('bill', False, 5), ('bill', True, 1), ('flipper', True, 3), ('flipper', False, 7), ('both', True, 9)]
    raises = {'KeyError: 0$': 'A row keeps its index label when a table is filtered or sorted, so there may be no label 0. `.iloc[0]` takes whichever comes first.'}

    def check(scores, best, mistakes, index=None):
        names, scales, ks = zip(*settings, strict=True)
        table = pd.DataFrame({'features': names, 'scale': scales, 'k': ks, 'mean_r2': scores}, index=index)
        answer = checks.call(best_setting, table, raises=raises)
        hint = 'The result should be three values: the name of the features, scale and k.'
        answer = checks.parts(list(answer) if isinstance(answer, pd.Series | np.ndarray) else answer, 3, hint)
        checks.require(all((np.ndim(value) == 0 for value in answer)), 'Each of the three results should be a single value, not a column of a table.')
        hint = 'These are not the features, scale and k of any one row, in that order.'
        checks.require(answer in settings, hint, yours=answer, expected=settings[best])
        row = settings.index(answer)
        hint = mistakes.get(row, 'This is not the setting with the highest `mean_r2`.')
        checks.require(row == best, hint, yours=answer, expected=settings[best])
    mistakes = {0: 'This is the row whose index label is 0, and it does not have the highest score. Sorting gives a new table, in which each row keeps its label.', 1: 'This row has the smallest k, but not the highest score. The value of k only settles a tie.', 2: 'This is the setting with the lowest score. A higher R squared is better.'}
    check([0.4, 0.5, 0.1, 0.8, 0.3], 3, mistakes)
    unsigned = 'Scores seem to be compared by size, without their sign. A very negative R squared is very bad.'
    tied = 'Several rows share the best score, and this is not the one with the smallest k. If you sort by k, use the copy that `sort_values` returns: the table itself stays as it was.'
    check([0.7, -0.9, 0.7, 0.7, 0.2], 2, {0: tied, 3: tied, 1: unsigned})

