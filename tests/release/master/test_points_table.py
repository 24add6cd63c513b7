import pytest

from tests.helpers.masters import cell, question

QUESTIONS = (
    question("q1a_sum", keys="points: 1.5")
    + question("q1b_mean", keys="points: 2")
    + question("q2_why", cell("markdown", "Because."), (), "manual: true\npoints: 4")
    + question("q10_last", keys="points: 3")
)
TABLE = """<!-- POINTS TABLE -->

| Part | Questions | Autograded | Written |
|---|---|--:|--:|
| 1. Start | 1–2 | 3.5 | 4 |
| 2. End | 10 | 3 | |
| **Total: 10.5** | | **6.5** | **4** |

Other text | with a bar."""


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "<!-- points table -->\nQuestion | Points\n-|-\nq1a_sum, Q2 | 5.5\nq1b_mean and 10 | 5",
    ],
)
def test_a_table_that_is_right_is_released(build, table):
    assert build(cell("markdown", table) + QUESTIONS).warnings == ()


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("| 3.5 |", "| 3 |", "'3' for questions 1–2 (autograded), and not 3.5"),
        ("**4**", "**5**", "'5' for the total (written), and not 4"),
        ("10.5", "100", "'100' for the total (total), and not 10.5"),
        ("| 2. End | 10 | 3 | |\n", "", "q10_last is in 0 rows"),
        ("| 10 |", "| 2, 10 |", "q2_why is in 2 rows"),
        ("1–2", "1–3", "lists question 3, and there is none"),
        ("Questions", "Tasks", "needs a table under it"),
    ],
)
def test_a_stale_table_stops_the_release(problems, old, new, told):
    assert told in problems(cell("markdown", TABLE.replace(old, new)) + QUESTIONS)[1]


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace("<!-- POINTS TABLE -->", "").replace("10.5", "{}"),
        "Part | Points\n-|-\nSums | 3.5\nThe rest | 7\n**Total** | **{}**",
        "| Question | Marks |\n|---|---|\n| The first | 1 |\n| Total | {} |",
        "This homework is worth **{} points**.",
        "**Total points:** {}",
    ],
)
def test_a_stale_total_with_no_marker_is_a_warning(build, text):
    assert build(cell("markdown", text.format(10.5)) + QUESTIONS).warnings == ()
    (warning,) = build(cell("markdown", text.format(10)) + QUESTIONS).warnings
    assert warning.cell == 1
    assert "10.5" in warning.cause


def test_a_table_of_data_is_no_points_table(build):
    table = "Team | Wins\n-|-\nRed | 3\nTotal | 3\n\nThe plot has a total of 40 points."
    assert build(cell("markdown", table) + QUESTIONS).warnings == ()


def test_a_stale_heading_stops_a_master_with_a_table_and_warns_any_other(build, problems):
    stale = QUESTIONS.replace("Question q2_why.", "### Question 2: why (written, 5 points)")
    told = "The heading says 5, but the question's points are 4."
    assert [warning.cause for warning in build(stale).warnings] == [told]
    assert told in "".join(problems(cell("markdown", TABLE) + stale).values())


@pytest.mark.parametrize(("stated", "warnings"), [(1.5, 0), (3.5, 0), (7.5, 1)])
def test_a_heading_may_give_the_total_of_its_section(build, stated, warnings):
    master = (
        QUESTIONS.replace("Question q1a_sum.", f"## Sums ({stated} points)")
        .replace("Question q1b_mean.", "### The mean")
        .replace("Question q2_why.", "## Reasons")
    )
    assert len(build(master).warnings) == warnings
