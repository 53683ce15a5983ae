#!/usr/bin/env bash
# The steps of action.yml, where they can be linted and tested. Usage: scripts/action.sh key|fetch|install|gate|comment|prune
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/.." && pwd)
root=$RUNNER_TEMP/ground-gate
export GROUND_GATE_CACHE=${GROUND_GATE_CACHE:-$RUNNER_TEMP/ground-gate-cache}
# A build is someone else's code, and must not inherit the token.
token=${INPUT_TOKEN:-}
unset INPUT_TOKEN

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }

# shellcheck source=scripts/release.sh
. "$source_dir/scripts/release.sh"

key() {
    local hash machine=$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-host} prefix
    output key "ground-gate-$machine-$(source_checksum)"

    # A saved cache cannot change, so each run saves anew. Builds are left out: no other run could use them.
    hash=$(printf '%s\n' "${GITHUB_WORKFLOW:-}" "${GITHUB_JOB:-}" "${INPUT_REPO:-}" "${INPUT_CONFIG:-}" \
        "${INPUT_SHARD:-}" "${INPUT_BROWSER:-}" "${ImageVersion:-}" | shasum -a 256)
    prefix=ground-gate-runs-$machine-${hash:0:16}-
    output cache "$GROUND_GATE_CACHE/drawn-v1"
    output cache-prefix "$prefix"
    output cache-key "$prefix${GITHUB_RUN_ID:-}-${GITHUB_RUN_ATTEMPT:-}-$RANDOM"
}

# Takes the release of this version, if that was built from the very source that the action has.
fetch() {
    local archive url work=$RUNNER_TEMP/ground-gate-release sum
    archive=$(archive_name) || return 0
    url=${GITHUB_SERVER_URL:-https://github.com}/${ACTION_REPOSITORY:-}/releases/download/v$(version)
    mkdir -p "$work" "$root/bin"
    get() { curl --silent --fail --location --retry 2 --max-time 120 --output "$work/$1" "$url/$1"; }
    if ! get "$archive.sha256" || ! grep -qx "$(source_checksum)  source" "$work/$archive.sha256" || ! get "$archive"; then
        echo "There is no release of this source for this machine, so it is built."
        return
    fi
    sum=$(cd "$work" && shasum -a 256 "$archive")
    grep -qxF "$sum" "$work/$archive.sha256" || give_up "" 2 "$archive does not have its release's checksum. Run the job again."
    tar -xzf "$work/$archive" -C "$root/bin" ground-gate
    if "$root/bin/ground-gate" --version; then output found true; fi
}

install() {
    local toolchain
    toolchain=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' "$source_dir/Cargo.toml")
    rustup toolchain install "$toolchain" --profile minimal --no-self-update
    rustup run "$toolchain" cargo install --locked --force --path "$source_dir/gate" --root "$root"
}

add() {
    if [ -n "$2" ]; then args+=("$1=$2"); fi
}

# Ends the step with a verdict, which may be empty, an exit code and a reason.
give_up() {
    echo "::error title=ground-gate::$3"
    echo "$3" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
    # A runner of one's own may still have the last run's report.
    if [ -f "${INPUT_OUT:-}/ground-gate-files.json" ]; then rm -f -- "$INPUT_OUT"/{report.md,report.json,report.html,junit.xml}; fi
    output verdict "$1"
    exit "$2"
}

# shellcheck source=scripts/action/deployed.sh
. "$source_dir/scripts/action/deployed.sh"
# shellcheck source=scripts/action/base.sh
. "$source_dir/scripts/action/base.sh"

run_arguments() {
    local base=HEAD line
    if [[ ${INPUT_ARGS:-} != *--base-dist* && ${INPUT_ARGS:-} != *--base-url* ]]; then
        choose_base
        fetch_base
        fetch_squashed
    fi
    args=(run "--base=$base")
    add --cand "${INPUT_CAND:-}"
    add --repo "${INPUT_REPO:-}"
    add --config "${INPUT_CONFIG:-}"
    add --suite "${INPUT_SUITE:-}"
    add --browser "${INPUT_BROWSER:-}"
    add --class "${INPUT_CLASS:-}"
    add --intended "${INPUT_INTENDED:-}"
    add --intended-within "${INPUT_INTENDED_WITHIN:-}"
    add --any-counts "${INPUT_ANY_COUNTS:-}"
    add --config-change "${INPUT_CONFIG_CHANGE:-}"
    add --save-site "${INPUT_SAVE_SITE:-}"
    add --expect "${INPUT_EXPECT:-}"
    add --accept "${INPUT_ACCEPT:-}"
    add --only "${INPUT_ONLY:-}"
    add --shard "${INPUT_SHARD:-}"
    add --jobs "${INPUT_JOBS:-}"
    if [ "${INPUT_ALLOW_SOFTWARE:-}" = true ]; then args+=(--allow-software); fi
    while IFS= read -r line; do
        if [ -n "$line" ]; then args+=("$line"); fi
    done <<<"${INPUT_ARGS:-}"
}

gate() {
    local status=0 verdicts=(PASS FAIL "" INCOMPLETE)
    if [ -n "${INPUT_MERGE:-}" ]; then
        args=(merge "$INPUT_MERGE"/*/)
    else
        "$source_dir/scripts/setup-browsers.sh" "${INPUT_BROWSER:-}" "${INPUT_ARGS:-}" \
            "${INPUT_CONFIG:-${INPUT_REPO:-.}/ground-gate.toml}"
        run_arguments
    fi
    add --out "${INPUT_OUT:-}"
    # A runner signals only this script when it cancels a job. The gate then has some seconds to leave its report.
    "$root/bin/ground-gate" "${args[@]}" &
    trap 'kill -TERM $!; wait $!; exit 2' INT TERM
    wait $! || status=$?
    output verdict "${verdicts[status]:-}"
    return "$status"
}

case ${1:-} in
key) key ;;
fetch) fetch ;;
install) install ;;
comment) GITHUB_TOKEN=$token "$root/bin/ground-gate" comment -- "$INPUT_COMMENT" ;;
gate) gate ;;
# What this run used is all that the next is likely to need.
prune) "$root/bin/ground-gate" cache prune --older-than 1 ;;
*)
    echo "usage: $0 key|fetch|install|gate|comment|prune" >&2
    exit 2
    ;;
esac
