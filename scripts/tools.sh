# shellcheck shell=bash
# Fetches the outside programs that the tests and checks run. Source it from the project's root.

tools=$PWD/target/tools
export PATH=$PATH:$tools/bin:$tools/usr/bin

have() { command -v "$1" >/dev/null; }

missing() {
    echo "error: $1 is needed and cannot be fetched here. $2" >&2
    exit 1
}

# Unpacks Debian packages, with whatever they need that the system lacks. The lists are private, since updating the
# system's needs root.
from_debian() {
    have apt-get && have dpkg || return 1
    local apt=(apt-get -qq -o "Dir::State::Lists=$tools/apt/lists" -o "Dir::Cache=$tools/apt" -o Debug::NoLocking=1)
    apt+=(-o "APT::Sandbox::User=$(id -un)")
    mkdir -p "$tools/apt/lists/partial" "$tools/apt/archives/partial"
    # Update hooks that need root fail without harm; the download shows whether the lists arrived.
    "${apt[@]}" update || true
    "${apt[@]}" install --yes --download-only --no-install-recommends "$@" || return 1
    local package
    for package in "$tools"/apt/archives/*.deb; do
        dpkg -x "$package" "$tools" && rm "$package" || return 1
    done
}

from_conda() {
    have micromamba && micromamba create -y -q -p "$tools/conda/$1" -c conda-forge "$2" &&
        mkdir -p "$tools/bin" && ln -sf "$tools/conda/$1/bin/$1" "$tools/bin/$1"
}

need_registry() {
    have docker-registry || from_debian docker-registry ||
        missing docker-registry "Install the registry of the CNCF Distribution project, and put it on PATH under that name."
}

need_helm() {
    have helm || from_conda helm kubernetes-helm ||
        missing helm "Install Helm, or micromamba to fetch it with."
}

need_git() {
    have git || from_debian git || missing git "Install it."
}

need_trial_programs() {
    local entry
    for entry in kube-apiserver=kubernetes-server etcd=etcd bwrap=bubblewrap go=go; do
        have "${entry%=*}" || from_conda "${entry%=*}" "${entry#*=}" ||
            missing "${entry%=*}" "Install it, or micromamba to fetch it with."
    done
}

# An interpreter with its shared libraries and kopf, which the tests pack as an image.
need_kopf() {
    export KOPF_ROOT=$tools/kopf
    [[ -f $KOPF_ROOT/complete ]] && return
    have micromamba || missing "Python with kopf" "Install micromamba to fetch it with."
    micromamba create -y -q -p "$KOPF_ROOT" -c conda-forge python=3.12 pip
    # Without -I, pip would leave out whatever it finds on PYTHONPATH or in the user's own packages.
    "$KOPF_ROOT/bin/python" -I -m pip install --quiet --disable-pip-version-check -r tests/operators/kopf/requirements.txt
    touch "$KOPF_ROOT/complete"
}

need_chromium() {
    have chromium && return
    from_debian chromium fonts-dejavu-core || missing chromium "Install Chromium, and put it on PATH under that name."
    # Debian's launcher looks in /usr, so this one stands in for it.
    local libraries
    libraries=$(find "$tools" -name '*.so*' -not -path '*/conda/*' -not -path '*/python/*' -printf '%h\n' | sort -u | paste -sd:)
    mkdir -p "$tools/bin"
    printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' "$libraries" "$tools/usr/lib/chromium/chromium" >"$tools/bin/chromium"
    chmod +x "$tools/bin/chromium"
}
