from otter.test_files import test_case

OK_FORMAT = False

name = "q10_folds"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests will try other inputs.")
def test_make_folds_example(make_folds):
    import numpy as np
    import checks
    raises = {'does not result in an equal division': '`np.split` makes only equal pieces. `np.array_split` lets their sizes differ by one.'}

    def folds_for(n, n_folds, seed):
        answer = checks.call(make_folds, n, n_folds, seed, raises=raises)
        hint = 'The result should be a list of folds, each of which is an array of row numbers.'
        checks.require(isinstance(answer, list | tuple | np.ndarray) and (not any(map(np.isscalar, answer))), hint)
        checks.require(len(answer) == n_folds, 'The number of folds is not `n_folds`.', yours=len(answer), expected=n_folds)
        folds = [checks.array(fold) for fold in answer]
        hint = 'Each fold should be a flat array of row numbers (integers).'
        checks.require(all((fold.ndim == 1 and fold.dtype.kind in 'iu' for fold in folds)), hint)
        rows = np.concatenate(folds).tolist()
        checks.require(set(rows) <= set(range(n)), 'The row numbers should run from 0 to n - 1.')
        checks.require(len(set(rows)) == len(rows), 'A row number appears more than once. Each row belongs in exactly one fold.')
        checks.require(len(rows) == n, 'Some rows are in no fold. Each row belongs in exactly one fold.')
        sizes = [len(fold) for fold in folds]
        checks.require(max(sizes) - min(sizes) <= 1, "The folds' sizes differ by more than one row.", yours=sizes)
        return [sorted(fold.tolist()) for fold in folds]
    folds = folds_for(23, 4, 0)
    hint = 'The rows do not seem to be shuffled before they are cut into folds.'
    checks.require(any((len(set(np.diff(fold))) > 1 for fold in folds)), hint)
    hint = 'Two calls with the same seed give different folds. Does the shuffle use `seed`?'
    checks.require(folds == folds_for(23, 4, 0), hint)
    hint = 'Different seeds give the same folds. Does the shuffle use `seed`?'
    checks.require(folds != folds_for(23, 4, 1), hint)


by_hand = ['sklearn.model_selection']
