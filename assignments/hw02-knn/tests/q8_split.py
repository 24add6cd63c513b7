from otter.test_files import test_case

OK_FORMAT = False

name = "q8_split"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried 150 cats, 100 dogs and 50 hens, with the seeds 0 and 1.")
def test_split_rows_example(split_rows):
    import checks
    import numpy as np
    y = np.repeat(['cat', 'dog', 'hen'], [150, 100, 50])
    names = ['training', 'validation', 'test']
    raises = {'inconsistent numbers of samples': '`stratify` needs one label for each item that is being cut, and the second cut has fewer items.', 'least populated class': '`stratify` seems to be given row numbers, so each row is a class of its own. It needs the labels of those rows.'}

    def split(seed):
        answer = checks.call(split_rows, y, seed, raises=raises)
        hint = 'The result should be three arrays of row numbers: training, validation and test.'
        sets = [checks.array(rows) for rows in checks.parts(answer, 3, hint)]
        hint = 'The three arrays should each hold row numbers, which are integers.'
        checks.require(all((rows.ndim == 1 and rows.dtype.kind in 'iu' for rows in sets)), hint)
        return ([set(rows.tolist()) for rows in sets], [len(rows) for rows in sets])
    sets, sizes = split(0)
    used = set.union(*sets)
    if sum(sizes) != 300 or used != set(range(300)):
        pairs = [sets[0] | sets[1], sets[0] | sets[2], sets[1] | sets[2]]
        renumbered = sum(sizes) == 300 and any((pair == set(range(len(pair))) for pair in pairs))
        faults = {'repeated rows': sum(sizes) - len(used), 'missing rows': len(set(range(300)) - used)}
        hint = 'The second cut seems to number its rows from 0 again. It should cut the row numbers that the first cut gave.'
        checks.require(not renumbered, hint, yours=faults)
        checks.require(False, 'Each row should be in exactly one set, but some are repeated or missing.', yours=faults)
    mistakes = {'The validation set is too small. A fifth of all the rows is not a fifth of those that remain.': [192, 48, 60], 'The test set is too small. A fifth of all the rows is not a fifth of those that remain.': [192, 60, 48], 'The training set is the smaller piece of the first cut. `train_test_split` returns the piece of size `test_size` second.': [120, 90, 90]}
    otherwise = 'The three sets do not hold 60%, 20% and 20% of the rows, in that order.'
    if abs(sizes[0] - 180) <= 3:
        otherwise = "The training set is right, but the rest is not cut in half. The second cut's `test_size` is a share of its piece, not of all the rows."
    hint = next((hint for hint in mistakes if checks.same(sizes, mistakes[hint], atol=3)), otherwise)
    shown = {'yours': dict(zip(names, sizes)), 'expected': dict(zip(names, [180, 60, 60]))}
    checks.require(checks.same(sizes, [180, 60, 60], atol=3), hint, **shown)
    hint = 'The rows seem to be cut in their original order, without shuffling.'
    checks.require(max(sets[2]) - min(sets[2]) >= sizes[2], hint)

    def check_classes(sets):
        for name, rows, shares in zip(names, sets, [[90, 60, 30], [30, 20, 10], [30, 20, 10]]):
            labels = y[list(rows)]
            counts = {label: int(np.sum(labels == label)) for label in ['cat', 'dog', 'hen']}
            hint = 'A set does not have its share of each class. Is every cut stratified?'
            shown = {'yours': {name: counts}, 'expected': {name: dict(zip(counts, shares))}}
            checks.require(checks.same(list(counts.values()), shares, atol=1), hint, **shown)
    check_classes(sets)
    hint = 'Two calls with the same seed give different sets. Does every random step use `seed`?'
    checks.require(split(0)[0] == sets, hint)
    others = split(1)[0]
    hint = 'Two calls with different seeds give an identical set. Does every random step use `seed`?'
    checks.require(all((one != other for one, other in zip(sets, others))), hint)
    check_classes(others)

