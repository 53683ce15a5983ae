# Ends a process group, and every group that its descendants founded, once standard input closes.
# Only the gate holds the other end of that pipe, so it closes however the gate dies.
# The first line of input, if any, is the group's id. $1, if given, is a folder to delete afterwards.
# $2, if given, is the value of GROUND_GATE_GROUP in the group's environment, by which a daemon that has left it is known.

trap '' HUP INT TERM

# Prints which of the groups in $1, and of those founded under them, still have a running process.
# Tools such as `timeout` and `ninja` move their children into groups of their own.
living() {
  ps -A -o pid= -o ppid= -o pgid= -o stat= | awk -v known="$1" '
    $4 !~ /^Z/ { parent[$1] = $2; group[$1] = $3 }
    END {
      for (n = split(known, ids); n > 0; n--) ours[ids[n]] = 1
      do {
        grew = 0
        for (pid in group) {
          if (!(pid in ours) && group[pid] == pid && (parent[pid] in group) && (group[parent[pid]] in ours)) {
            grew = ours[pid] = 1
          }
        }
      } while (grew)
      for (pid in group) if ((group[pid] in ours) && !seen[group[pid]]++) printf "%s ", group[pid]
    }'
}

if read -r leader; then
  read -r _
  daemons=$([ -z "${2-}" ] || ps axeww -o pgid= -o command= | awk -v mark="$2" 'index($0, " GROUND_GATE_GROUP=" mark) { print $1 }')
  groups="$leader $(living "$leader $(echo $daemons)")"
  tries=100
  while [ -n "$groups" ] && [ $((tries -= 1)) -gt 0 ]; do
    for group in $groups; do kill -s KILL -- "-$group"; done
    groups=$(living "$groups")
    [ -z "$groups" ] || sleep 0.02
  done
fi

# A build may leave read-only folders, and another watchdog may still be ending a process that writes here.
tries=10
while [ -n "${1-}" ] && ! rm -rf -- "$1" && [ $((tries -= 1)) -gt 0 ]; do
  chmod -R u+rwX "$1"
  sleep 0.1
done
