#!/usr/bin/env bash
# Packs a built gate for this machine: an archive with its checksum, an npm package that holds it, and the npm package
# that users install, which takes whichever of those fits.
# Usage: scripts/package.sh BINARY FOLDER
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/release.sh
. "$source_dir/scripts/release.sh"
archive=$(archive_name) || { echo "there is no package for $(uname -sm): use cargo install" >&2 && exit 2; }
mkdir -p "$2"
out=$(cd "$2" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/own" "$work/all"
install -m 755 "$1" "$work/own/ground-gate"
cp "$source_dir/LICENSE" "$work/own"
tar -czf "$out/$archive" -C "$work/own" ground-gate LICENSE
(cd "$out" && shasum -a 256 "$archive" && echo "$(source_checksum)  source") >"$out/$archive.sha256"

IFS=- read -r os cpu <<<"$(platform)"
jq --arg version "$(version)" --arg os "$os" --arg cpu "$cpu" \
    '{name: "\(.name)-\($os)-\($cpu)", $version, description, license, os: [$os], cpu: [$cpu]}' \
    "$source_dir/npm/package.json" >"$work/own/package.json"
cp "$source_dir"/{LICENSE,README.md,npm/ground-gate.js} "$work/all"
jq --arg version "$(version)" 'del(.private) | .version = $version | .optionalDependencies[] = $version' \
    "$source_dir/npm/package.json" >"$work/all/package.json"
npm pack --silent --pack-destination "$out" "$work/own" "$work/all"
echo "$archive"
