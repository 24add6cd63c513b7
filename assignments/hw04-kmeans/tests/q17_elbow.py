from otter.test_files import test_case

OK_FORMAT = False

name = "q17_elbow"
points = None

@test_case(points=0, hidden=False)
def test_other_ks(elbow):
    import numpy as np
    import checks
    result = checks.number(checks.call(elbow, np.arange(11, 18), np.array([200.0, 142, 113, 85, 58, 50, 44])))
    mistakes = {"This is the elbow's position in `Ks`, not its K.": 4, "This is the elbow's position plus one, but `Ks` need not start at 1.": 5, "This is the elbow's inertia, not its K.": 58, 'This is the length of the longest gap, not its K.': 38, 'This is the last K, which lies on the chord. Here the gaps are 0, 32, 35, 37, 38, 20 and 0.': 17, "This is the first K, which lies on the chord. Is each gap the chord's height minus the inertia, and do you take the largest? Here the gaps are 0, 32, 35, 37, 38, 20 and 0.": 11}
    hint = 'This K is not the farthest below the chord. Here the gaps are 0, 32, 35, 37, 38, 20 and 0.'
    checks.compare(result, 15, hint, mistakes)
    result = checks.number(checks.call(elbow, np.array([2, 3, 4, 6, 9, 12]), np.array([110.0, 70, 55, 32, 22, 10])))
    mistakes = {'Your chord seems to treat the Ks as evenly spaced. Here its heights are 110, 100, 90, 70, 40 and 10.': 3}
    checks.compare(result, 6, 'This K is not the farthest below the chord, whose heights here are 110, 100, 90, 70, 40 and 10.', mistakes)
    result = checks.number(checks.call(elbow, np.arange(2, 7), np.array([100.0, 98, 90, 30, 20])))
    mistakes = {'A point far above the chord counts as if it were below.': 4}
    checks.compare(result, 5, 'Only one of these points lies below the chord, and this K is not it.', mistakes)

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_example(elbow):
    import numpy as np
    import checks
    result = checks.number(checks.call(elbow, np.arange(1, 6), np.array([100.0, 60.0, 30.0, 24.0, 20.0])))
    checks.compare(result, 3, 'The elbow is not that of the example.')

