# shellcheck shell=bash
# Fetches the outside programs that the tests and checks run. Source it from the project's root.

tools=$PWD/target/tools
export PATH=$PATH:$tools/usr/bin:$tools/conda/bin

have() { command -v "$1" >/dev/null; }

missing() {
    echo "error: $1 is needed and cannot be fetched here. $2" >&2
    exit 1
}

# Unpacks Debian packages. The lists are private, since updating the system's needs root.
from_debian() {
    have apt-get && have dpkg || return 1
    local apt=(apt-get -qq -o "Dir::State::Lists=$tools/apt/lists" -o "Dir::Cache=$tools/apt" -o "APT::Sandbox::User=$(id -un)")
    mkdir -p "$tools/apt/lists/partial" "$tools/apt/archives/partial"
    # Update hooks that need root fail without harm; the download shows whether the lists arrived.
    "${apt[@]}" update || true
    (cd "$tools/apt" && "${apt[@]}" download "$@" && for package; do dpkg -x "$package"_*.deb "$tools"; done)
}

need_registry() {
    have docker-registry || from_debian docker-registry ||
        missing docker-registry "Install the registry of the CNCF Distribution project, and put it on PATH under that name."
}

need_helm() {
    have helm || { have micromamba && micromamba create -y -q -p "$tools/conda" -c conda-forge kubernetes-helm; } ||
        missing helm "Install Helm, or micromamba to fetch it with."
}
