from pathlib import Path

import pytest

from pengrade.notebooks.titles import question_titles
from pengrade.records import Cell, MasterCell, ProvedRelease, Question, StockRelease
from pengrade.release_files import load_release


def text(source, question="", role="supplied"):
    return MasterCell(Cell("markdown", source), role, question)


def titles(*cells):
    names = dict.fromkeys(cell.question for cell in cells if cell.question)
    release = ProvedRelease("hw", tuple(map(Question, names)), cells=cells)
    return list(question_titles(release).values())


@pytest.mark.parametrize(
    ("name", "markdown", "title"),
    [
        (
            "q3_x",
            "### Question 3: distances, by loops (5 points)",
            "Question 3: Distances, by loops",
        ),
        ("q7", "<!-- BEGIN QUESTION -->\n\n# Question 7: why (written, 5 pts)", "Question 7: Why"),
        ("q1_2", "**Question 1.2.** Set `x` to the mean. **(4 Points)**", "Question 1.2"),
        ("q1_mean", "**Question 1 (2 pts):** Find the mean.", "Question 1: Mean"),
        ("q2b", "---\n\n#### Q2b - `fit_line` [3 marks] ####", "Question 2b: fit_line"),
        ("q4", "## Part 2: Models\n\n### **Exercise 4.** $k$ and _n_", "Exercise 4: k and n"),
        ("q4", '<h3 style="color:red">✅ Task 4: Sums &amp; means</h3>', "Task 4: Sums & means"),
        ("q5", "Cleaning up\n===========\nDo it.", "Question 5: Cleaning up"),
        ("q5", "### 10 largest cities", "Question 5: 10 largest cities"),
        ("cities", "### 2.1 largest cities", "Question 2.1: Largest cities"),
        ("a2", "## Aufgabe 2: Mittelwert", "Aufgabe 2: Mittelwert"),
        ("q6", "Find the mean.\n\n#### Hint\nAdd them up.", "Question 6"),
        ("q6", "<hr>\r\n\r\nMeans\r\n-----\r\n", "Question 6: Means"),
        ("q6", "Question 6. What is the mean?", "Question 6"),
        ("q6", "**Hint:** use this.\n```python\n# a comment\n```", "Question 6"),
        ("q8", "# " + "word " * 30, "Question 8: Word" + " word" * 12 + "…"),
    ],
)
def test_a_title_comes_from_any_style_of_heading(name, markdown, title):
    assert titles(text(markdown, name)) == [title]


def test_a_heading_above_the_question_counts_only_if_it_has_its_number():
    cells = [text("## Question 1: Loops"), text("Do it.", "q1")]
    cells += [text("## Question 2: Arrays"), text("Do it.", "q2a"), text("Again.", "q2b")]
    assert titles(*cells) == ["Question 1: Loops", "Question 2a", "Question 2b"]


def test_text_below_the_answer_is_no_title():
    assert titles(text("...", "q1", "answer"), text("## What next", "q1")) == ["Question 1"]


def test_no_two_questions_share_a_title():
    cells = [text("**Question 1.**", name) for name in ("q1_1", "q2_1", "q2.1")]
    assert titles(*cells) == ["Question 1.1", "q2_1", "q2.1"]


def test_a_stock_zip_has_tidied_names():
    tidied = {
        "q01_distances_by_loops": "Question 1: Distances by loops",
        "q1_2_3": "Question 1.2.3",
        "q3_a": "Question 3a",
        "q4_z_scores": "Question 4: z scores",
        "task2b": "Task 2b",
        "mean_mass": "Mean mass",
        "quartiles": "Quartiles",
        "_": "_",
    }
    assert question_titles(StockRelease("hw", tuple(map(Question, tidied)))) == tidied


def test_a_stored_release_has_titles():
    release = load_release(Path(__file__).parents[1] / "stored" / "release-format-1")
    assert all(title.startswith("Question ") for title in question_titles(release).values())
