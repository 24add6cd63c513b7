from otter.test_files import test_case

OK_FORMAT = False

name = "q3_vote"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried three clear votes, two tied votes, and then labels that are text.")
def test_vote_example(vote):
    import checks
    import numpy as np
    unpacking = {'values to unpack .expected 2': '`np.unique` returns two arrays, the distinct labels and their counts, only if it is given `return_counts=True`.'}

    def winner_of(labels, raises=None):
        label = checks.call(vote, np.array(labels), raises=raises)
        checks.require(np.ndim(label) == 0, 'The result should be one label, and nothing else.')
        return label

    def check(ballots, winners, otherwise, mistakes):
        results = [winner_of(labels, unpacking) for labels in ballots]
        hint = next((hint for hint in mistakes if checks.same(results, mistakes[hint])), otherwise)
        for labels, result, winner in zip(ballots, results, winners):
            if not checks.same(result, winner):
                checks.compare(winner_of(labels), winner, hint)
    ballots = [[19, 15, 14, 15], [30, 30, 16, 18, 30, 11], [25, 12, 20, 20, 12, 20, 20, 41]]
    mistakes = {'The label that sorts last seems to win, however few votes it has.': [19, 30, 41], 'The label that sorts first seems to win even when another has more votes.': [14, 11, 12], 'The first label in the array seems to win, however few votes it has.': [19, 30, 25], 'The rarest label seems to win.': [14, 11, 25], "This looks like the winner's position among the distinct labels, not the label itself.": [1, 3, 1], 'This looks like the number of votes, not the label that won them.': [2, 3, 4], 'A position among the distinct labels seems to be looked up in `labels`, which has another order.': [15, 18, 12], 'The labels seem to be averaged as if they were numbers. They should be counted.': [16, 22, 21]}
    check(ballots, [15, 30, 20], 'This is not the commonest label.', mistakes)
    mistakes = {'A tied vote seems to go to the label that appears first, not to the one that sorts first.': [7, 4], 'A tied vote seems to go to the label that sorts last.': [9, 6]}
    otherwise = 'A tied vote should go to the label that sorts first.'
    check([[7, 7, 2, 2, 9, 9, 5], [4, 6, 3, 3, 6, 4]], [2, 3], otherwise, mistakes)
    raises = {'': 'This works for labels that are numbers, but fails on labels that are text.'}
    result = winner_of(['Gentoo', 'Adelie', 'Gentoo'], raises)
    checks.compare(result, 'Gentoo', 'This is not the commonest label.')

