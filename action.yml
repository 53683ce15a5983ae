name: ground-gate
description: Checks that a candidate commit draws the same WebGL or WebGPU picture as its base, as fast.

inputs:
  base:
    description: The commit to compare with. Default, what the pull request is merged into or the commit before the push.
  since-deploy:
    description: With true and no base, compare a push with the commit that was last deployed.
    default: "false"
  environment:
    description: The environment whose deployments since-deploy reads. With none there, it takes the last run in which every job succeeded.
    default: github-pages
  cand:
    description: The commit under test, or WORKTREE.
    default: HEAD
  repo:
    description: The site's checkout, which needs its history.
    default: .
  config:
    description: The config file. Default, ground-gate.toml in the checkout.
  suite:
    description: Any of exact, checks, perf and load, with commas between, or all. Default, exact and checks.
  browser:
    description: Any of chrome and firefox, with commas between, or all. Default, those of the config, or chrome.
  class:
    description: IDENTICAL or ULP. Overrides the Gate-Class trailers.
  intended:
    description: Cases or globs that are meant to change, with commas between. Overrides the Gate-Intended trailers.
  intended-within:
    description: The most perceptual error in a view that is meant to change, such as 0.02. Overrides the Gate-Intended-Within trailers.
  any-counts:
    description: With true, the counts of drawn elements may differ. Overrides the Gate-Any-Counts trailers.
  config-change:
    description: With true, the config may judge less than the base's did. Overrides the Gate-Config-Change trailers.
  expect:
    description: Claims that must hold, such as home:gpuMs=win, with commas between. Overrides the Gate-Expect trailers.
  accept:
    description: Costs that are meant, such as home:uploadedBytes=10%, with commas between. Overrides the Gate-Accept trailers.
  only:
    description: Run only these cases or checks, with commas between.
  shard:
    description: Run only this part of the cases, as i/n.
  jobs:
    description: Views open at once.
  allow-software:
    description: Accept a software renderer, which is all that a runner with no GPU has.
    default: "false"
  args:
    description: More arguments for ground-gate run, one to a line.
  merge:
    description: Join the report folders inside this folder, instead of running.
  comment:
    description: Show the report in this folder in the pull request, instead of running. Give it a job of its own, with write access to contents and pull requests.
  out:
    description: The report folder.
    default: .ground-gate/ci
  save-site:
    description: A new folder that gets the candidate's built files on a PASS, to be deployed.
  cache:
    description: Keep the checksums of what builds drew between runs.
    default: "true"
  token:
    description: Reads deployments and runs, and fetches commits that the checkout lacks. With comment, writes the comment and its pictures. Builds do not inherit it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: PASS, FAIL or INCOMPLETE, or empty if the gate could not run. Only PASS succeeds.
    value: ${{ steps.gate.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: source
      name: Identify the gate's source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" key'
      env:
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_BROWSER: ${{ inputs.browser }}

    - id: release
      name: Fetch a released gate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" fetch'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}

    # A job that can write takes nothing from a cache, which a site's build could have filled.
    - name: Restore the gate
      id: restore
      if: steps.release.outputs.found != 'true' && inputs.comment == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/ground-gate
        key: ${{ steps.source.outputs.key }}

    - id: build
      name: Build the gate
      if: steps.release.outputs.found != 'true' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" install'

    # Saved at once: a job that fails, as a gate's should, would save nothing at its end.
    - name: Save the gate
      if: steps.build.outcome == 'success' && inputs.comment == ''
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/ground-gate
        key: ${{ steps.source.outputs.key }}

    - name: Comment on the pull request
      if: inputs.comment != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" comment'
      env:
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}

    - name: Restore checksums
      if: inputs.cache == 'true' && inputs.merge == '' && inputs.comment == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.source.outputs.cache }}
        key: ${{ steps.source.outputs.cache-key }}
        restore-keys: ${{ steps.source.outputs.cache-prefix }}

    # Inputs reach the shell as variables, so nothing in them can run as a command.
    - id: gate
      name: Run the gate
      if: inputs.comment == ''
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/action.sh" gate
      env:
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        EVENT_QUEUE: ${{ github.event.merge_group.base_ref }}
        EVENT_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_SINCE_DEPLOY: ${{ inputs.since-deploy }}
        INPUT_ENVIRONMENT: ${{ inputs.environment }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_CAND: ${{ inputs.cand }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_CLASS: ${{ inputs.class }}
        INPUT_INTENDED: ${{ inputs.intended }}
        INPUT_INTENDED_WITHIN: ${{ inputs.intended-within }}
        INPUT_ANY_COUNTS: ${{ inputs.any-counts }}
        INPUT_CONFIG_CHANGE: ${{ inputs.config-change }}
        INPUT_SAVE_SITE: ${{ inputs.save-site }}
        INPUT_EXPECT: ${{ inputs.expect }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_BROWSER: ${{ inputs.browser }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_ALLOW_SOFTWARE: ${{ inputs.allow-software }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_OUT: ${{ inputs.out }}

    # Also after a FAIL: the run that follows has the same base.
    - id: prune
      name: Prune checksums
      if: ${{ !cancelled() && inputs.cache == 'true' && inputs.merge == '' && steps.gate.outcome != 'skipped' }}
      continue-on-error: true
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" prune'

    - name: Save checksums
      if: ${{ !cancelled() && steps.prune.outcome == 'success' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.source.outputs.cache }}
        key: ${{ steps.source.outputs.cache-key }}
