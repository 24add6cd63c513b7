"""A homework whose answers are in a package's file, but for the last, which is in the notebook."""

from tests.helpers.masters import block, case, cell, config, question

FILE = "lib/classifiers/knn.py"
SOLVED = '''\
"""Nearest neighbours."""
import numpy as np

from lib.shapes import as_rows


def vote(labels):
    """The commonest label."""
    # BEGIN SOLUTION
    counts = _tally(labels)
    return max(sorted(counts), key=counts.get)
    # END SOLUTION


# BEGIN SOLUTION NO PROMPT
def _tally(labels):
    return {label: list(labels).count(label) for label in labels}
# END SOLUTION


class Model:
    def __init__(self):
        self.fitted = False


class KNN(Model):
    def __init__(self, k):
        super().__init__()
        self.k = k

    def fit(self, X, y):
        self.X, self.y = as_rows(X), np.asarray(y)
        return self

    def distances(self, X):
        # BEGIN SOLUTION
        rows = [[np.sqrt(((a - b) ** 2).sum()) for b in self.X] for a in as_rows(X)]
        return np.array(rows)
        # END SOLUTION

    def fast_distances(self, X):
        gaps = as_rows(X)[:, None] - self.X[None] # SOLUTION
        return np.sqrt((gaps**2).sum(axis=2)) # SOLUTION

    def predict(self, X):
        # BEGIN SOLUTION
        nearest = np.argsort(self.distances(X), axis=1)[:, : self.k]
        return [vote(self.y[row].tolist()) for row in nearest]
        # END SOLUTION
'''
FILES = {
    FILE: SOLVED,
    "lib/__init__.py": "",
    "lib/classifiers/__init__.py": "from .knn import *\n",
    "lib/shapes.py": "import numpy as np\n\ndef as_rows(X):\n    return np.asarray(X, float)\n",
}
IMPORTS = "%load_ext autoreload\n%autoreload 2\nfrom lib.classifiers import KNN, vote"


def in_file(name, *tests, keys=""):
    """A question with no answer cell."""
    return (
        cell("raw", f"# BEGIN QUESTION\nname: {name}\npoints: 2\n{keys}")
        + cell("markdown", f"Write `{name}` in `{FILE}`.")
        + block("TESTS", *(cell("code", test) for test in tests))
        + cell("raw", "# END QUESTION")
    )


def master(imports=IMPORTS, lists=f"files: [lib]\nstudent_files: [{FILE}]"):
    model = "KNN(1).fit([[0, 0], [3, 4]], [0, 1])"
    return (
        config(f"name: knn\ngenerate: true\nexport_cell: {{pdf: false}}\n{lists}")
        + cell("code", "import numpy as np\nX, y = [[0], [1], [2], [8], [9]], [5, 5, 7, 7, 7]")
        + cell("code", imports)
        + in_file("vote", "vote([1, 2, 2]) == 2", case("hidden: true", "vote([4, 3, 4, 9]) == 4"))
        + in_file(
            "distances",
            f"np.allclose({model}.distances([[0, 0]]), [[0, 5]])",
            keys="by_hand: [numpy.linalg.norm]",
        )
        + in_file("fast_distances", f"np.allclose({model}.fast_distances([[3, 4]]), [[5, 0]])")
        + in_file("predict", "KNN(3).fit(X, y).predict([[0], [7]]) == [5, 7]")
        + question(
            "guess",
            "guess = KNN(1).fit(X, y).predict([[2.2]])[0] # SOLUTION",
            ["guess == 7"],
            "points: 2",
        )
    )
