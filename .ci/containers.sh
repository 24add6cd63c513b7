#!/usr/bin/env bash
# Prepare a Debian machine, as root, to build and run the real images without an image registry.
#
#     . .ci/containers.sh      needs .venv; exports the settings that tests/backends needs
#
# It installs podman and gVisor, makes two base images from Debian's packages and fills a folder
# with wheels. Whatever is already there is kept.

_containers_checkout="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
_containers_cache="${XDG_CACHE_HOME:-$HOME/.cache}/pengrade-ci"

export CONTAINERS_CONF="$_containers_cache/containers.conf"
export PENGRADE_ENGINE=podman
export PENGRADE_BASE_IMAGE=localhost/pengrade-ci-python
export PENGRADE_WHEELS="$_containers_cache/wheels"
# Stands in for Gradescope's image: a bare system, on which setup.sh has to install everything.
export PENGRADE_TEST_BARE_IMAGE=localhost/pengrade-ci-bare
export PENGRADE_TEST_GVISOR="$_containers_cache/runsc"

bash -euo pipefail -s "$_containers_checkout" "$_containers_cache" <<'SCRIPT'
checkout="$1" cache="$2"
mkdir -p "$PENGRADE_WHEELS"

if ! { type podman && type runc && type runsc && type mmdebstrap && type sqlite3; } >/dev/null 2>&1; then
    apt-get update -qq </dev/null
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes podman buildah runc runsc mmdebstrap sqlite3 </dev/null
fi

# crun fails on hybrid cgroups, and podman's default limits can exceed a CI machine's hard ones.
cat >"$CONTAINERS_CONF" <<CONF
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
CONF

# Debian's gVisor does not follow podman's --network=none by itself.
printf '#!/bin/sh\nexec runsc --network=none "$@"\n' >"$PENGRADE_TEST_GVISOR"
chmod +x "$PENGRADE_TEST_GVISOR"

make_image() {
    podman image exists "$1" && return
    sources=/etc/apt/sources.list.d/debian.sources
    [ -f "$sources" ] || sources=/etc/apt/sources.list
    suite="$(. /etc/os-release && echo "$VERSION_CODENAME")"
    mmdebstrap --quiet --variant=apt --include="$2" "$suite" "$cache/base.tar" "$sources" </dev/null
    podman import --quiet --change "ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
        "$cache/base.tar" "$1"
    rm "$cache/base.tar"
}
make_image "$PENGRADE_BASE_IMAGE" python3,python3-venv
make_image "$PENGRADE_TEST_BARE_IMAGE" ca-certificates

# Wheels for the base image's Python: the pinned ones, and the versions that .venv grades with.
python="$checkout/.venv/bin/python"
"$python" >"$cache/wanted.txt" - <<PYTHON
from pengrade.records import Release
from pengrade.backends.pins import requirements_text

libraries = ("ipywidgets", "matplotlib", "plotly", "scikit-learn", "seaborn", "tqdm")
print(requirements_text(Release("", (), requirements=libraries)))
PYTHON
cat "$checkout"/autograder/*requirements.txt "$cache/wanted.txt" | grep == | sort -u >"$cache/pins.txt"
if ! cmp -s "$cache/pins.txt" "$PENGRADE_WHEELS/pins.txt"; then
    version="$(podman run --rm --network none "$PENGRADE_BASE_IMAGE" python3 -V | cut -d' ' -f2)"
    download() {
        "$python" -m pip download -qq --no-deps --only-binary :all: --python-version "$version" \
            --dest "$PENGRADE_WHEELS" "$@" </dev/null
    }
    download -r "$cache/wanted.txt"
    download -r "$checkout/autograder/requirements.txt" -r "$checkout/autograder/course-requirements.txt"
    cp "$cache/pins.txt" "$PENGRADE_WHEELS/pins.txt"
fi
SCRIPT
