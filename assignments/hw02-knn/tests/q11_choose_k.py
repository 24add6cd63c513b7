from otter.test_files import test_case

OK_FORMAT = False

name = "q11_choose_k"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests will try other inputs.", 
    failure_message="Tried two lists of scores with a clear winner, and then two with ties.")
def test_choose_k_example(choose_k):
    import checks
    import numpy as np

    def choice(ks, scores):
        raises = {"no attribute 'index'": 'Lists have `.index`, but NumPy arrays do not.', 'zero-size array|(argument is|an) empty': 'No k was picked out as having the highest score. Print what the scores are compared with. A method such as `.max` needs its brackets.'}
        return checks.number(checks.call(choose_k, np.array(ks), np.array(scores), raises=raises))

    def check(cases, winners, otherwise, mistakes):
        results = [choice(*case) for case in cases]
        hint = next((hint for hint in mistakes if checks.same(results, mistakes[hint])), otherwise)
        for case, result, winner in zip(cases, results, winners):
            if result != winner:
                checks.require(False, hint, yours=checks.call(choose_k, *map(np.array, case)), expected=winner)
    cases = [([5, 10, 16, 25], [0.7, 0.8, 0.9, 0.6]), ([7, 11, 30, 14, 6, 8], [0.8, 0.5, 0.7, 0.95, 0.6, 0.7])]
    mistakes = {'This looks like a position in the array, not a value of k.': [2, 3], 'This looks like a position plus one. The values in `ks` need not be 1, 2, 3 and so on.': [3, 4], 'This is the k with the worst score.': [25, 11], 'This is the smallest k of all, whatever its score.': [5, 6], 'This is the last k in the array, whatever its score.': [25, 8], 'This looks like the best score, not the k that earned it.': [0.9, 0.95], 'The values in `ks` seem to be sorted without their scores.': [16, 11]}
    check(cases, [16, 14], 'This is not the k with the highest score.', mistakes)
    cases = [([1, 5, 9, 25], [0.8, 0.9, 0.9, 0.7]), ([15, 3, 20, 7, 11], [0.9, 0.6, 0.9, 0.9, 0.9])]
    mistakes = {'When scores tie, the largest k seems to win. The smallest should.': [9, 20], 'When scores tie, the k that is listed first seems to win. The values in `ks` can come in any order.': [5, 15], 'When scores tie, the k that is listed last seems to win. The smallest should.': [9, 11]}
    check(cases, [5, 7], 'This is not the smallest k among those with the best score.', mistakes)

