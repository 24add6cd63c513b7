from otter.test_files import test_case

OK_FORMAT = False

name = "q12_purity"
points = None

@test_case(points=0, hidden=False)
def test_three_clusters(purity):
    import numpy as np
    import checks
    clusters, classes = (np.repeat([0, 1, 2], [9, 2, 4]), np.array(list('abbbbbccc' + 'bb' + 'aaac')))
    result = checks.number(checks.call(purity, clusters, classes))
    mistakes = {'This is a count, not a share.': 10, 'A purity is never 0. Does your code compare cluster numbers with class names, or round down with `//`?': 0, 'This is a percentage, not a share from 0 to 1.': 200 / 3, 'The count is right, but it is not divided by the number of rows in the data.': 10 / 3, "This averages the clusters' purities, so a small cluster counts as much as a large one.": (5 / 9 + 1 + 3 / 4) / 3, "This adds up the clusters' purities. Add up their counts, and divide once.": 5 / 9 + 1 + 3 / 4, "This takes each class's commonest cluster, not each cluster's commonest class.": 11 / 15, 'This matches clusters to classes one to one, but two clusters may share a class.': 8 / 15, 'This compares cluster numbers with class codes, but the numbers mean nothing.': 4 / 15, 'This is the share of the commonest class overall, but each cluster has its own.': 7 / 15, 'This counts only one cluster, the first and largest, but every cluster adds its count.': 5 / 15, 'This counts only the last cluster. Does the loop add to the total, or replace it?': 3 / 15}
    hint = "The purity is wrong. Here the clusters' commonest classes have 5, 2 and 3 of the 15 rows."
    checks.compare(result, 10 / 15, hint, mistakes)

@test_case(points=0.5, hidden=False, 
    success_message="The public check passes. Hidden tests remain, and carry most of the points.")
def test_example(purity):
    import numpy as np
    import checks
    result = checks.number(checks.call(purity, np.array([1, 1, 1, 0, 0]), np.array(list('aabaa'))))
    checks.compare(result, 0.8, 'The purity is not that of the example.')

