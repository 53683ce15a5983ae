#!/bin/sh
# Installs whichever of the named tools is missing, and says nothing when all are there.
# Usage: scripts/setup.sh [browser] [firefox] [git-lfs] [npm] [node] [libraries] [openapi] [jq] [nextest] [actionlint]
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/target/tools
nextest_version=0.9.132
openapi_version=24.0.0

say() { printf 'setup: %s\n' "$*" >&2; }
die() {
    say "$*"
    exit 2
}
has() { command -v "$1" >/dev/null 2>&1; }

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        die "there is no sudo here. Run this as root, then try again: $*"
    fi
}

# system_install WHAT APT_PACKAGES BREW_ARGUMENTS
# shellcheck disable=SC2086 # The lists are split into words on purpose.
system_install() {
    say "installing $1"
    if has apt-get; then
        # One unreachable source fails the update, while the others may still have the packages.
        as_root apt-get update -qq >&2 || say "apt-get update failed: trying with the lists at hand"
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $2 >/dev/null ||
            die "apt-get could not install $2. Install $1 yourself, then try again"
    elif [ "$(uname)" = Darwin ] && has brew; then
        brew install $3 >&2 || die "Homebrew could not install $1. Install it yourself, then try again"
    else
        die "found neither apt-get nor Homebrew. Install $1 with your package manager, then try again"
    fi
}

# has_browser NAME PROGRAM
has_browser() {
    # The gate itself says so if this names no program.
    [ -z "$2" ] || return 0
    while read -r name; do
        case $name in \~/*) name=${HOME:-}/${name#??} ;; esac
        # Ubuntu has a stub by one of these names, which only says to install a snap.
        if has "$name" && "$name" --version >/dev/null 2>&1 </dev/null; then return 0; fi
    done <"$root/gate/src/browser/$1/programs.txt"
    return 1
}

setup_browser() {
    has_browser chrome "${GROUND_GATE_CHROME:-}" || system_install "Chrome or Chromium" "chromium fonts-liberation" "--cask google-chrome"
    has_browser chrome "${GROUND_GATE_CHROME:-}" || die "there is still no browser that runs. On Ubuntu, whose Chromium is a snap, install Google Chrome's .deb from google.com/chrome"
    # The gate's watchdog finds a browser's and a build's stray processes with it.
    has ps || system_install ps procps ""
}

setup_firefox() {
    has_browser firefox "${GROUND_GATE_FIREFOX:-}" || system_install Firefox "firefox-esr fonts-liberation" "--cask firefox"
    # With no display, Firefox draws WebGL through these.
    egl="libegl1 libgles2 libgl1-mesa-dri libpci3"
    # shellcheck disable=SC2086
    if has dpkg && ! dpkg -s $egl >/dev/null 2>&1; then system_install "Mesa's EGL" "$egl" ""; fi
}

setup_git_lfs() {
    has git-lfs || system_install "Git LFS" git-lfs git-lfs
}

setup_npm() {
    { has node && has npm; } || system_install "Node and npm" "nodejs npm" node
}

# GitHub's description of its API. Only one file of the package is unpacked, since the whole is over 400 MB.
setup_openapi() (
    [ ! -f "$tools/openapi/api.github.com.json" ] || return 0
    setup_npm
    say "fetching GitHub's OpenAPI description"
    mkdir -p "$tools/openapi"
    cd "$tools/openapi"
    packed=$(npm pack --silent "@octokit/openapi@$openapi_version")
    tar -xzf "$packed" --strip-components 2 package/generated/api.github.com.json
    rm "$packed"
)

# setup_node FOLDER: installs the packages of that folder's package-lock.json.
setup_node() (
    scripts=$(cd "$(dirname "$0")" && pwd)
    cd "$scripts/../$1"
    setup_npm
    if node "$scripts/packages-current.mjs"; then return; fi
    # npm ci empties the folder, and a linked one belongs to something else.
    [ ! -L node_modules ] || die "node_modules is a link, and is out of date. Update it or remove the link"
    say "installing the packages of package-lock.json"
    npm ci --ignore-scripts --no-audit --no-fund >&2
)

# from_conda_forge PACKAGE[=VERSION]. Micromamba refuses a folder that holds other tools.
from_conda_forge() {
    micromamba create --quiet --yes --prefix "$tools/${1%%=*}" --override-channels --channel conda-forge "$1" >&2
    mkdir -p "$tools/bin"
    ln -sf "$tools/${1%%=*}"/bin/* "$tools/bin/"
}

setup_nextest() {
    if has cargo-nextest || [ -x "$tools/bin/cargo-nextest" ]; then return; fi
    say "installing cargo-nextest"
    if has micromamba; then
        from_conda_forge "cargo-nextest=$nextest_version"
    else
        cargo install --locked --root "$tools" --version "$nextest_version" cargo-nextest
    fi
}

setup_actionlint() {
    if has actionlint || [ -x "$tools/bin/actionlint" ]; then return; fi
    say "installing actionlint"
    if has micromamba; then
        from_conda_forge actionlint
    elif has brew; then
        brew install actionlint >&2
    elif has go; then
        GOBIN=$tools/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
    else
        die "found none of micromamba, Homebrew and Go. Put actionlint (github.com/rhysd/actionlint) on PATH"
    fi
}

for tool; do
    case $tool in
    browser) setup_browser ;;
    firefox) setup_firefox ;;
    git-lfs) setup_git_lfs ;;
    npm) setup_npm ;;
    openapi) setup_openapi ;;
    node) setup_node . ;;
    libraries) setup_node gate/tests/libraries ;;
    nextest) setup_nextest ;;
    actionlint) setup_actionlint ;;
    jq) { has jq && has curl; } || system_install "jq and curl" "jq curl" jq ;;
    *) die "unknown tool '$tool': name any of browser, firefox, git-lfs, npm, node, libraries, openapi, jq, nextest and actionlint" ;;
    esac
done
