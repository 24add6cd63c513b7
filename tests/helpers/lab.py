"""A doctest master shaped unlike the shipped homeworks. Its penguins are made up."""

from tests.helpers.masters import block, case, cell, config

# Only hidden tests and solutions hold these.
HIDDEN_INPUT = "7.0625"
SOLUTION_WORD = "to_two_places"


def doctest(code, output="True", points=1, hidden=False):
    settings = f"points: {points}\nhidden: {str(hidden).lower()}"
    return cell("code", case(settings, code)) + cell("output", output)


def hidden(code, output="True"):
    return doctest(code, output, hidden=True)


def solution(source, kind="code"):
    return block("SOLUTION", cell(kind, source))


def question(name, prompt, *cells, tests=(), keys=""):
    return (
        cell("raw", f"# BEGIN QUESTION\nname: {name}\n{keys}")
        + cell("markdown", f"**Question {name}.** {prompt}")
        + "".join(cells)
        + (block("TESTS", *tests) if tests else "")
        + cell("raw", "# END QUESTION")
    )


MANUAL = "manual: true\npoints: 2"

PARTS = [
    config("name: lab\nfiles: [masses.csv]\nexport_cell: {pdf: false}\ngenerate: true"),
    cell("markdown", "# A lab on six penguins"),
    cell("code", "import math\n\nimport numpy as np"),
    cell(
        "code",
        """
        masses = np.loadtxt("masses.csv")
        islands = ["Dream", "Biscoe", "Dream", "Biscoe", "Biscoe", "Torgersen"]

        def close(a, b):
            return math.isclose(a, b, abs_tol=1e-6)
        """,
    ),
    question(
        "units",
        "Set `kilograms` to the masses in kilograms, as a list or an array.",
        solution("kilograms = masses / 1000 # SOLUTION"),
        tests=[doctest("close(kilograms[0], 3.75)"), hidden("close(sum(kilograms), 25.125)")],
    ),
    cell("code", "centred = kilograms - kilograms.mean()"),
    question(
        "spread",
        "Set `spread` to the root mean square of `centred`, by hand.",
        solution("spread = math.sqrt(np.mean(centred**2)) # SOLUTION"),
        tests=[doctest("0.6 < float(spread) < 0.7"), hidden("round(float(spread), 3)", "0.652")],
        keys="by_hand: [numpy.std, statistics]",
    ),
    question(
        "heavy",
        "A penguin is heavy from 4 kg on. What share of ours is?",
        solution("def is_heavy(kg):\n    return kg >= 4 # SOLUTION"),
        cell("code", "heavy = [kg for kg in kilograms if is_heavy(kg)]"),
        solution("share = len(heavy) / len(kilograms) # SOLUTION"),
        tests=[
            doctest("is_heavy(3)", "False"),
            hidden(f"is_heavy({HIDDEN_INPUT})"),
            hidden("share", "0.5"),
        ],
    ),
    question(
        "order",
        "Put `heavy` in order, in any way that you like.",
        solution("heavy = sorted(heavy) # SOLUTION"),
        # Passed by deleting the blank, as many real tests are.
        tests=[doctest("len(heavy)", "3")],
    ),
    question(
        "choice_a",
        "On how many islands do they live? Set `answer` to 1, 2, 3 or 4.",
        solution("answer = 3 # SOLUTION"),
        tests=[doctest("answer in (1, 2, 3, 4)", points=0), hidden("answer", "3")],
    ),
    question(
        "choice_b",
        "How many live on Dream? Set `answer` to 1, 2, 3 or 4.",
        solution("answer = 2 # SOLUTION"),
        tests=[doctest("answer in (1, 2, 3, 4)", points=0), hidden("answer", "2")],
    ),
    question(
        "lightest",
        "Set `lightest` to the lowest of `kilograms`.",
        solution(
            f"""
            # BEGIN SOLUTION NO PROMPT
            def {SOLUTION_WORD}(value):
                return round(float(value), 2)
            # END SOLUTION
            lightest = {SOLUTION_WORD}(min(kilograms)) # SOLUTION
            """
        ),
        # The first passes on a blank, once the earlier answers are right.
        tests=[doctest("close(kilograms[2], 3.25)"), hidden("close(lightest, 3.25)")],
    ),
    question(
        "gap",
        "Set `gap` to the difference between the heaviest and the lightest.",
        solution(f"gap = {SOLUTION_WORD}((kilograms - lightest).max()) # SOLUTION"),
        tests=[doctest("close(gap, 1.95)")],
    ),
    question(
        "why",
        "Why is the gap a poor measure of how much the masses vary?",
        solution("It depends on two penguins alone.", "markdown"),
        keys=MANUAL,
    ),
    question(
        "totals",
        "Fill in the loop, to total and count each island's penguins.",
        solution(
            """
            totals, counts = dict.fromkeys(islands, 0), dict.fromkeys(islands, 0)
            for island, kg in zip(islands, kilograms):
                totals[island] = totals[island] + kg # SOLUTION
                counts[island] = counts[island] + 1 # SOLUTION
            """
        ),
        # The first passes on the blank handout.
        tests=[doctest("len(totals)", "3"), hidden("close(totals['Dream'], 7)")],
    ),
    question(
        "counts",
        "This checks the counts from the cell above.",
        tests=[doctest("counts['Biscoe']", "3")],
    ),
    question(
        "ratio",
        "Set `ratio` to the gap as a share of the lightest mass. A person marks this.",
        solution("ratio = gap / lightest # SOLUTION"),
        keys=MANUAL,
    ),
    question(
        "percent",
        "Set `percent` to that ratio as a whole percentage.",
        solution("percent = round(100 * ratio) # SOLUTION"),
        tests=[doctest("percent", "60")],
    ),
    cell("markdown", "That is all. Thank you for weighing our penguins."),
]
MASTER = "".join(PARTS)
FILES = {"masses.csv": "3750\n3800\n3250\n4450\n5200\n4675\n"}

# A student cannot use the solution's helper.
OWN_WORDS = {
    "lightest": "lightest = min(kilograms)",
    "gap": "gap = max(kilograms) - lightest",
}
