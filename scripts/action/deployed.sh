# shellcheck shell=bash disable=SC2154,SC2034,SC2016
# Part of action.sh: asks GitHub's REST API which commit was last deployed, and leaves it in $base.

most_pages=10
longest_wait=120

header() { sed -n "s/^$1: *\([0-9]*\).*/\1/p" <<<"$headers"; }

# Gets a path of the repository, and leaves the answer in $reply. Fails if the token may not read it.
api() {
    local file=$RUNNER_TEMP/ground-gate-reply try headers status wait reset
    for try in 1 2 3; do
        # On the command line, other processes could read the token.
        headers=$(curl --silent --location --max-time 60 --output "$file" --dump-header - --header @- \
            --header 'Accept: application/vnd.github+json' --header 'X-GitHub-Api-Version: 2022-11-28' \
            "${GITHUB_API_URL:-https://api.github.com}/repos/$GITHUB_REPOSITORY/$1" <<<"${token:+Authorization: Bearer $token}" |
            tr '[:upper:]' '[:lower:]') || headers=
        status=$(sed -n 's/^http[^ ]* \([0-9]*\).*/\1/p' <<<"$headers" | tail -n 1)
        wait=$(header retry-after) reset=$(header x-ratelimit-reset)
        if [ -z "$wait" ] && [ "$(header x-ratelimit-remaining)" = 0 ]; then wait=$((${reset:-0} - $(date +%s) + 1)); fi
        if [ -z "$wait" ] && [[ $status =~ ^(403|429)$ ]] && grep -qi 'rate limit' "$file"; then wait=60; fi
        case $status:$wait in
        200:*) reply=$(<"$file") && jq empty <<<"$reply" && return ;;
        40[134]:) return 1 ;;
        esac
        if ((${wait:=$try} > longest_wait)); then
            give_up "" 2 "GitHub's API is at its rate limit for $wait more seconds. Run the job again after that."
        fi
        if ((try < 3 && wait > 0)); then sleep "$wait"; fi
    done
    give_up "" 2 "GitHub's API answered ${status:-nothing} three times, so the last deploy is not known. Run the job again."
}

encoded() { jq --null-input --raw-output --arg text "$1" '$text | @uri'; }

# newest LIST FILTER TEST: the first commit that passes TEST, of those that FILTER gives for each page as "id sha".
newest() {
    local page entries id sha
    for ((page = 1; page <= most_pages; page++)); do
        api "$1&per_page=100&page=$page" || return 1
        if [ "$(jq '.workflow_runs? // . | length' <<<"$reply")" = 0 ]; then return; fi
        entries=$(jq --raw-output "$2" <<<"$reply")
        while read -r id sha; do
            if [[ $id =~ ^[0-9]+$ && $sha =~ ^[0-9a-f]{40,64}$ ]] && "$3" "$id"; then
                base=$sha
                return
            fi
        done <<<"$entries"
    done
}

# GitHub drops statuses after 90 days. A deployment that has lost them all was begun after the gate had passed.
went_live() {
    api "deployments/$1/statuses?per_page=100" || return 1
    jq --exit-status 'any(.state == "success")' <<<"$reply" >/dev/null && return
    jq --exit-status 'all(.state == "inactive")' <<<"$reply" >/dev/null && api "deployments/$1" &&
        jq --exit-status '(.created_at | fromdate) < now - 89 * 86400' <<<"$reply" >/dev/null
}

# Deployments from a gh-pages branch are of built files.
last_deployment() {
    if [ -z "${INPUT_ENVIRONMENT:-}" ]; then return; fi
    newest "deployments?environment=$(encoded "$INPUT_ENVIRONMENT")" \
        'sort_by(-.id)[] | select(.ref != "gh-pages") | "\(.id) \(.sha)"' went_live ||
        echo "::warning title=ground-gate::Cannot read the deployments: give the job the permission 'deployments: read'."
}

# A run succeeds even if its deploy was skipped.
skipped_no_job() {
    api "actions/runs/$1/jobs?per_page=100" &&
        jq --exit-status '.jobs | length > 0 and all(.conclusion == "success")' <<<"$reply" >/dev/null
}

# For a deploy that GitHub has no record of.
last_whole_run() {
    newest "actions/workflows/$(encoded "$1")/runs?status=success&branch=$(encoded "$GITHUB_REF_NAME")" \
        '.workflow_runs[] | select(.event | test("^pull_request|^merge_group") | not) | "\(.id) \(.head_sha)"' skipped_no_job ||
        give_up "" 2 "Cannot list this workflow's runs: give the job the permissions 'actions: read' and 'deployments: read'."
}
