from otter.test_files import test_case

OK_FORMAT = False

name = "q8_overall_mean"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_small_summaries(overall_mean):
    import pandas as pd
    import checks
    columns = {'weighed': [4, 1], 'mean_g': [3000.0, 5500.0], 'max_g': [3600.0, 5500.0]}
    summary = pd.DataFrame(columns, index=['Adelie', 'Gentoo'])
    mistakes = {'This is the mean of the means, so a small group counts as much as a large one.': 4250, 'This is the total mass, not the mean.': 17500, 'The total is divided by the number of groups, not of birds.': 8750, 'The means were added up without being multiplied by their numbers of birds.': 1700}
    result = checks.call(overall_mean, summary)
    hint = 'The result has a value for each group, and should be one number for them all. Add up both the top and the bottom of the fraction. To sum a product, put it in round brackets before `.sum()`.'
    checks.require(not isinstance(result, pd.Series) or list(result.index) != ['Adelie', 'Gentoo'], hint)
    checks.compare(checks.number(result), 3500, 'This is not the mean mass of all the birds.', mistakes)
    columns = {'weighed': [1, 0, 3], 'mean_g': [3000, None, 5000], 'max_g': [3000, None, 5400]}
    summary = pd.DataFrame(columns, index=['Adelie', 'Chinstrap', 'Gentoo'])
    mistakes = {'A group with nobody weighed has turned the result into NaN.': float('nan')}
    result = checks.number(checks.call(overall_mean, summary))
    checks.compare(result, 4500, 'This is not the mean mass of all the birds.', mistakes)

