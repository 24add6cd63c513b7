"""What an audit makes of a master that has no catalogue."""

import tomllib
from dataclasses import replace

import pytest

from pengrade.records import Question
from pengrade.release.audit.catalogue import read_catalogue
from pengrade.release.audit.commands import audit_masters
from pengrade.release.audit.mutants import mutants_of
from pengrade.release.audit.report import report_text
from pengrade.release.audit.survivor_report import Rank, all_stanzas, groups_of, stanza
from pengrade.release.audit.survivors import Survivor
from tests.helpers.masters import cell, config, question, write_master
from tests.release.audit.strangers import read_stranger, write_stranger
from tests.release.audit.test_mutants import release_of

pytestmark = pytest.mark.slow

NOISY = """
width = max(3, 12) # SOLUTION
runner = Parallel(n_jobs=1, return_as="list") # SOLUTION
"""
GUARDED = """
def half(x):
    # BEGIN SOLUTION
    if x is Ellipsis:
        return -x
    return x
    # END SOLUTION
"""
SPARE = """
count = len(readings) # SOLUTION
middle = sum(readings) / 2 # SOLUTION
"""
MASTER = (
    config()
    + cell("code", "from joblib import Parallel\nreadings = [1, 5]")
    + question("noisy", NOISY, ["assert width == 12 and callable(runner)"])
    + question("fixed", "size = abs(readings[-1]) # SOLUTION", ["assert size == 5"], "points: 9")
    + question("guarded", GUARDED, ["assert half(2) == 2 < half(3)"], "points: 8")
    + question("gap", "def gap(a, b):\n    return abs(a - b) # SOLUTION", ["assert gap(7, 3) == 4"])
    + question(
        "below",
        "def below(x):\n    return x < 4 # SOLUTION",
        ["assert below(1) and not below(9)"],
        "points: 2",
    )
    + question("spare", SPARE, ["assert count == 2"], "points: 20")
    + question("choice", 'letter = "b" # SOLUTION', ["assert letter in 'abc'"])
)


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    (found,) = audit_masters([write_master(tmp_path_factory.mktemp("stranger"), MASTER)], jobs=1)
    return found


def test_n_jobs_a_default_and_the_loser_of_max_are_left_out_and_counted(audit):
    noisy = [v for v in audit.verdicts if v.probe.question == "noisy" and v.survivor]
    assert {v.probe.name.partition(":")[0] for v in noisy} >= {
        *("3 to 4", "1 to 2", "drop keyword n_jobs", "drop keyword return_as")
    }
    assert [v.probe.name for v in noisy if v.complaint] == []
    assert "    1  an argument equal to its default" in report_text(audit)


def test_holes_are_ranked_by_their_evidence_and_then_by_points(audit):
    order = dict.fromkeys((group.rank, group.question.name) for group in groups_of(audit))
    assert list(order) == [
        (Rank.DIFFERS, "below"),
        (Rank.DIFFERS, "gap"),
        (Rank.UNREACHED, "guarded"),
        (Rank.UNKNOWN, "guarded"),
        (Rank.FIXED_DATA, "fixed"),
        (Rank.UNTESTED, "spare"),
    ]


def test_a_dropped_abs_and_a_missing_tie_come_with_an_input(audit):
    text = report_text(audit)
    assert "gap(3, 7)\n     # The solution gives 4\n   - drop abs(): abs(a - b)" in text
    assert "would catch 2.\n     below(4)\n     # The solution gives False" in text
    assert "no test runs `return -x`" in text


def test_a_variable_that_no_test_reads_is_one_problem_with_one_stanza(audit):
    own = [verdict for verdict in audit.verdicts if verdict.untested]
    assert f"spare: the variable `middle` ({len(own)} mutants)" in report_text(audit)
    assert replace(audit, verdicts=own).problem_count == 1 < len(own)
    (entry,) = tomllib.loads(all_stanzas(audit))["untested"]
    assert entry["thing"] == "the variable `middle`"


def test_a_question_without_mutants_is_named(audit):
    assert "No mutant could be made within the answer to: choice." in report_text(audit)


def test_no_example_sets_aside_a_mutant_that_is_known_to_differ(audit):
    assert "[[equivalent]]" in report_text(audit)
    known = [verdict for verdict in audit.verdicts if verdict.probe.question == "gap"]
    assert "[[equivalent]]" not in report_text(replace(audit, verdicts=known))


def test_appending_the_stanzas_sets_every_survivor_aside(audit, tmp_path):
    master = write_master(tmp_path, MASTER.replace("    return x <", "    x = x\n    return x <"))
    needless = '[[equivalent]]\nquestion = "noisy"\nmutant = "3 to 4: max(3, 12)"\nreason = "Old."'
    needless += (
        '\n[[untested]]\nquestion = "spare"\nthing = "the variable `count`"\nreason = "Old."'
    )
    (tmp_path / "answers.toml").write_text(needless + all_stanzas(audit), encoding="utf-8")
    (again,) = audit_masters([master], ["noisy", "below", "spare"], jobs=1)
    assert again.problem_count == 1
    assert "Stale [[untested]]: the variable `count`" in report_text(again)
    assert sum(verdict.set_aside and not verdict.untested for verdict in again.verdicts) == 4


def test_a_stanza_is_valid_whatever_the_code_holds(tmp_path):
    (mutant, *_) = mutants_of(release_of("y = a + b"), "q1")
    awkward = "\"\"\" ''' \\ \\u12 \t \n \x7f \x00 é 🐧 #"
    mutant = replace(mutant, name_in_line=awkward)
    (entry,) = tomllib.loads(stanza(Question("q1"), Survivor(mutant)))["equivalent"]
    assert entry["mutant"] == awkward


def test_a_stanza_keeps_to_its_mutant_when_the_same_code_is_added_above(tmp_path):
    (_, mutant) = mutants_of(release_of("y = a + b"), "q1")
    (tmp_path / "answers.toml").write_text(stanza(Question("q1"), Survivor(mutant)))
    (entry,) = read_catalogue(tmp_path / "hw.ipynb", ["q1"]).equivalent
    later = mutants_of(release_of("x = a + b\ny = a + b"), "q1")
    named = [m.source for m in later if m.is_called(entry.name, entry.line)]
    assert named == ["x = a + b\ny = a - b"]


@pytest.mark.parametrize("name", ["plain", "maths", "tables", "models", "held_out"])
def test_no_hole_in_another_courses_master_is_hidden_and_most_noise_is_out_of_the_way(
    name, tmp_path
):
    (found,) = audit_masters([write_stranger(name, tmp_path)])
    noise = {(q, mutant) for q, names in read_stranger(name)["noise"].items() for mutant in names}
    left_out = {(v.probe.question, v.probe.name) for v in found.verdicts if v.is_left_out}
    assert left_out <= noise
    last = {(v.probe.question, v.probe.name) for v in found.verdicts if v.untested}
    assert len(left_out | (last & noise)) >= 0.7 * len(noise)


def test_each_kind_of_planted_hole_is_reported(tmp_path):
    (found,) = audit_masters([write_stranger("planted", tmp_path)])
    assert not any(verdict.is_left_out for verdict in found.verdicts)
    groups = groups_of(found)
    assert {group.code for group in groups if group.rank is Rank.UNTESTED} == {
        "the variable `spread`",
        "the variable `connection`",
        """the output of `print(f"Total: {sales['amount'].sum() * 1.2:.2f}")`""",
        "the output of `sales.groupby('shop')['amount'].mean()`",
        "the plot's hist(bins=)",
        "the plot's hist(color=)",
    }
    shown = {(s.mutant.name.partition(":")[0], g.rank, g.code) for g in groups for s in g.survivors}
    assert shown >= {
        ("drop keyword ddof", Rank.DIFFERS, "deviation(np.array([1.0, 2.0, 3.0]))"),
        ("+ to -", Rank.DIFFERS, "bars(ax_as_tested, [1, 2, 4], 3)"),
        ("drop keyword scoring", Rank.DIFFERS, "tune(X_as_tested, y_as_tested)"),
        ("drop keyword scoring", Rank.DIFFERS, "score(model_as_tested, X_as_tested, y_as_tested)"),
        ("DESC to ASC in `shop DESC`", Rank.IN_STRING, ""),
    }
    text = report_text(found)
    assert text.count("a test of this would catch") == text.count("# The solution gives")
    assert "notebook's own data" not in text
