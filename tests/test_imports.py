"""The layers themselves are import-linter's to check: see pyproject.toml."""

import subprocess
import sys


def test_grading_imports_no_heavy_library_in_its_own_process():
    modules = "pengrade.cli, pengrade.classroom.batch.run, pengrade.backends.local"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pengrade.backends.local" in loaded
    assert {"otter", "numpy", "pandas", "IPython", "flask"}.isdisjoint(loaded)
