#!/bin/sh
# Installs Chrome if it is missing, and Firefox if a run may need that too.
# Usage: scripts/setup-browsers.sh BROWSERS MORE_FLAGS CONFIG
set -eu
firefox=
if printf -- '--browser=%s %s' "$1" "$2" | tr '\n' ' ' | grep -qiE -- '--browser[= ]+[a-z, ]*(firefox|all\>)' ||
    grep -qsE "^[^#]*[\"']firefox[\"']" "$3"; then
    firefox=firefox
fi
exec "$(dirname "$0")/setup.sh" browser $firefox
