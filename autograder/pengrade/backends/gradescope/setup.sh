#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
#
# The system's python3 is too old on Ubuntu 22.04, and Gradescope's own harness needs it left as
# it is. So the grader gets a Python of its own, from conda-forge, where a second user can read it.
set -euo pipefail
umask 022
source="$(dirname "$0")"
[ -f "$source/python-version.txt" ] || source=/autograder/source
prefix=/opt/pengrade

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends ca-certificates libseccomp2 python3-venv

# py-rattler is the conda project's installer, as a wheel that the system's Python can run.
installer="$(mktemp -d)"
python3 -m venv "$installer"
"$installer/bin/pip" install --no-cache-dir py-rattler==0.28.0
XDG_CACHE_HOME="$installer" "$installer/bin/python" - "$(cat "$source/python-version.txt")" "$prefix" <<'PYTHON'
import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def main(version, prefix):
    specs = [f"python {version}.*", "pip"]
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


asyncio.run(main(*sys.argv[1:]))
# rattler's threads now and then crash Python while it shuts down.
os._exit(0)
PYTHON
rm -r "$installer"

"$prefix/bin/python" -m pip install --no-cache-dir --no-compile --root-user-action=ignore \
    --requirement "$source/pinned-requirements.txt"
# Or every submission would pay for it. Some libraries hold files that do not compile.
"$prefix/bin/python" -m compileall -qq -j 0 -x '/tests?/' "$prefix/lib" || true
chmod -R a+rX,go-w "$prefix"
# Fail now, where the instructor sees it, and not on a student's submission.
PYTHONPATH="$source" "$prefix/bin/python" -B -c "import pyseccomp, pengrade.backends.gradescope.run"
