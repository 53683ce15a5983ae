# shellcheck shell=bash disable=SC2154
# Part of action.sh: chooses the commit to compare with, and fetches what the checkout lacks.

site_git() { git -C "${INPUT_REPO:-.}" "$@"; }

commit_of() { site_git rev-parse --verify --quiet --end-of-options "$1^{commit}"; }

has_history() { [ "$(site_git rev-parse --is-shallow-repository)" = false ]; }

# The checkout may have kept no credentials. An empty header drops those that it did keep.
with_token() (
    if [ -n "$token" ]; then
        local at=${GIT_CONFIG_COUNT:-0} name=http.${GITHUB_SERVER_URL:-https://github.com}/.extraheader secret
        secret=$(printf 'x-access-token:%s' "$token" | base64 | tr -d '\n')
        export "GIT_CONFIG_KEY_$at=$name" "GIT_CONFIG_VALUE_$at=" "GIT_CONFIG_KEY_$((at + 1))=$name" \
            "GIT_CONFIG_VALUE_$((at + 1))=AUTHORIZATION: basic $secret" GIT_CONFIG_COUNT=$((at + 2))
    fi
    GIT_TERMINAL_PROMPT=0 site_git "$@"
)

no_base() {
    give_up INCOMPLETE 3 "There is no earlier site to compare with. Name the commit that is live in the base input, \
or for a first deploy, run the workflow by hand with HEAD as its base."
}

# Where the candidate left a branch of the remote, unless it is on that branch.
fork_point() {
    local point
    point=$(site_git merge-base "refs/remotes/origin/$1" "$cand" 2>/dev/null) && [ "$point" != "$cand" ] && echo "$point"
}

# The event's base can lag behind the branch. The commits between would be judged, and their trailers would count.
pull_request_base() {
    local parents
    read -ra parents <<<"$(site_git cat-file commit "$cand" | sed -n '/^$/,$d; s/^parent //p' | tr '\n' ' ')"
    if [ "${parents[1]:-}" = "$EVENT_HEAD" ]; then
        base=${parents[0]}
    else
        base=$(fork_point "${GITHUB_BASE_REF:-}") || base=$EVENT_BASE
    fi
}

# A run that is started again, or that was overtaken, must not put an older site over a newer one.
refuse_if_superseded() {
    local tip
    if [ "$base" = "$cand" ] || ! site_git merge-base --is-ancestor "$cand" "$base" 2>/dev/null; then return; fi
    # A force-push back to this commit is meant.
    tip=$(with_token ls-remote origin "refs/heads/$GITHUB_REF_NAME" | cut -f 1) || tip=
    if [ "$tip" != "$cand" ]; then give_up "" 2 "A later commit, $base, is deployed already. To go back, push a revert."; fi
}

deployed_base() {
    local workflow=${GITHUB_WORKFLOW_REF%%@refs/*} added
    workflow=${workflow##*/}
    base=
    "$source_dir/scripts/setup.sh" jq
    last_deployment
    if [ -z "$base" ]; then last_whole_run "$workflow"; fi
    if [ -n "$base" ]; then
        fetch_base
        refuse_if_superseded
        return
    fi
    # The push before may have failed. The site is at least as new as it was before it had a gate.
    added=$(site_git log --first-parent --follow -G ground-gate --format=%H "$cand" -- ":/.github/workflows/$workflow" | tail -n 1)
    if [ -z "$added" ] || ! base=$(commit_of "$added^"); then no_base; fi
    echo "::notice title=ground-gate::No deploy is on record, so the base is $base, from before the gate. \
If that has no site, run the workflow by hand with HEAD as its base."
}

choose_base() {
    local cand=${INPUT_CAND:-HEAD}
    base=${INPUT_BASE:-${EVENT_BASE:-}}
    # If there is no such candidate, the gate says so.
    if ! cand=$(commit_of "${cand/#WORKTREE/HEAD}"); then
        base=${base:-HEAD^}
        return
    fi
    if [ -n "${EVENT_HEAD:-}" ]; then
        if [ "$base" = "${EVENT_BASE:-}" ]; then pull_request_base; fi
    elif [ "${GITHUB_EVENT_NAME:-}" = merge_group ]; then
        # The event's base holds the pull requests ahead in the queue, which can be merged behind this one although they failed.
        local target=${EVENT_QUEUE:-}
        if [ -z "${INPUT_BASE:-}" ]; then base=$(fork_point "${target#refs/heads/}") || base=${EVENT_BASE:-}; fi
    elif [ "${INPUT_SINCE_DEPLOY:-}" = true ] && [ -z "${INPUT_BASE:-}" ]; then
        deployed_base
    fi
    # The first push of a branch has all zeros before it, and a manual run has nothing.
    if [[ $base =~ ^0*$ ]] && ! base=$(fork_point "${EVENT_DEFAULT_BRANCH:-}"); then
        base=HEAD^
        if has_history && ! commit_of HEAD^ >/dev/null; then no_base; fi
        echo "::warning title=ground-gate::The event names no base, so only the last commit is judged."
    fi
}

# After a force-push no branch leads to the base, and a checkout has only the candidate's LFS files.
fetch_base() {
    local commit
    # In a shallow clone the gate says how to get the whole history, which one more commit would not give.
    if [[ $base =~ ^[0-9a-f]{40,64}$ ]] && has_history && ! commit_of "$base" >/dev/null; then
        with_token fetch --quiet --no-tags --no-recurse-submodules origin "$base" ||
            give_up "" 2 "The base $base cannot be fetched, as after a force-push. Name another in the base input."
    fi
    commit=$(commit_of "$base") || return 0
    if site_git grep --quiet filter=lfs "$commit" -- ':/*.gitattributes'; then
        with_token lfs fetch origin "$commit" || echo "::warning title=ground-gate::Cannot fetch the base's LFS files."
    fi
}

# A declaration in a squash reaches no further than the commit that made it, which only its pull request has.
fetch_squashed() {
    local number cand=${INPUT_CAND:-HEAD}
    for number in $(site_git log -i -E --grep='^Gate-(Intended|Config-Change) *:' --format=%s --end-of-options \
        "$base..${cand/#WORKTREE/HEAD}" 2>/dev/null | sed -n 's/.*(#\([0-9][0-9]*\))$/\1/p'); do
        with_token fetch --quiet --no-tags --no-recurse-submodules origin "+refs/pull/$number/head:refs/pull/$number/head" ||
            echo "::warning title=ground-gate::Cannot fetch the commits of pull request $number."
    done
}
