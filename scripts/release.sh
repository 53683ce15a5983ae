# shellcheck shell=bash disable=SC2154
# What package.sh and action.sh must agree on. Both set $source_dir.

version() { sed -n 's/^version = "\(.*\)"$/\1/p' "$source_dir/Cargo.toml"; }

# As Node names them.
platform() {
    case $(uname -sm) in
    "Linux x86_64") echo linux-x64 ;;
    "Linux aarch64") echo linux-arm64 ;;
    "Darwin x86_64") echo darwin-x64 ;;
    "Darwin arm64") echo darwin-arm64 ;;
    *) return 1 ;;
    esac
}

archive_name() { platform >/dev/null && echo "ground-gate-$(version)-$(platform).tar.gz"; }

# An action's folder is not a git checkout, and its ref may be a branch, so its source is known by its files.
source_checksum() {
    (cd "$source_dir" && find Cargo.* gate reports scenes server static-ground -name node_modules -prune -o -type f -print0 |
        LC_ALL=C sort -z | xargs -0 shasum -a 256 | shasum -a 256 | cut -d ' ' -f 1)
}
