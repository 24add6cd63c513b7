from otter.test_files import test_case

OK_FORMAT = False

name = "q10_joins"
points = None

@test_case(points=0.5, hidden=False, 
    success_message="Hidden tests remain, and carry most of the points.")
def test_three_birds(annotate, documented, stocktake):
    import pandas as pd
    import checks
    table = pd.DataFrame({'tag': [1, 2, 3], 'species': ['Adelie', 'Gentoo', 'Adelie']})
    facts = pd.DataFrame({'species': ['Emperor', 'Adelie'], 'page': [40, 12]})
    rows = pd.DataFrame({'tag': [1, 2, 3, None], 'species': ['Adelie', 'Gentoo', 'Adelie', 'Emperor'], 'page': [12, None, 12, 40]})
    paired, birds, pages, both = ([0, 2], [0, 1, 2], [0, 2, 3], [0, 1, 2, 3])
    annotate_mistakes = {'`annotate` loses the birds whose species has no facts.': paired, '`annotate` has rows that are not birds of the table.': both, '`annotate` keeps every species of `facts`, not every bird.': pages}
    documented_mistakes = {'`documented` keeps birds whose species has no facts.': birds, '`documented` keeps a species that has no bird.': pages, '`documented` keeps the rows of both tables that found no partner.': both}
    stocktake_mistakes = {'`stocktake` loses the species that have no bird.': birds, '`stocktake` loses the birds whose species has no facts.': pages, '`stocktake` has only the rows that found a partner.': paired}
    raises = {'You are trying to merge on|columns overlap but no suffix': "The keys do not line up. `.join` looks for them in the other table's index, whereas `.merge` pairs two columns."}
    for name, join, kept, wrong in [('annotate', annotate, birds, annotate_mistakes), ('documented', documented, paired, documented_mistakes), ('stocktake', stocktake, both, stocktake_mistakes)]:
        with checks.part(name):
            result = checks.frame(checks.call(join, table, facts, raises=raises))
            hint = 'The result should have the columns of both tables, once each.'
            checks.require(sorted(result, key=str) == sorted(rows), hint, yours=list(result), expected=list(rows))
            hint = 'The tables are stacked one above the other, and not paired by species.'
            checks.require(len(result) != 5 or result['tag'].count() + result['page'].count() != 5, hint)
            mistakes = {hint: lambda kept=kept: rows.iloc[kept] for hint, kept in wrong.items()}
            checks.compare_rows(result.sort_values('tag'), rows.iloc[kept], 'These are not the rows that the question asks for.', mistakes)

