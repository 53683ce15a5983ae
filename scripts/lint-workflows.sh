#!/bin/sh
# Runs actionlint on the release workflow, the example and the sharded one in docs/reference/ci.md. The last two are
# pointed at this checkout's action.yml, so that its metadata and their use of its inputs are checked too.
set -eu
cd "$(dirname "$0")/.."
PATH=$PATH:$PWD/target/tools/bin

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
workflows=$scratch/.github/workflows
mkdir -p "$workflows" "$scratch/.git" "$scratch/action"
cp action.yml "$scratch/action"
cp .github/workflows/release.yml "$workflows"

with_local_action() {
    sed 's|OWNER/ground-gate@main|./action|' >"$workflows/$1"
    grep -q 'uses: ./action' "$workflows/$1" || {
        echo "$1 does not use the action" >&2
        exit 1
    }
}

with_local_action workflow.yml <gate/templates/workflow.yml
awk '/^```/ { inside = ($0 == "```yaml"); next } inside' docs/reference/ci.md | with_local_action sharded.yml
cd "$scratch"
actionlint
