# Deploys the site only after ground-gate has passed it.
# Replace OWNER with the account that hosts ground-gate, and pin a tag or a commit in place of main.
name: Gate and deploy

on:
  pull_request:
  merge_group:
  push:
    branches: ["{{filter}}"]
  workflow_dispatch:
    inputs:
      base:
        description: The commit to compare with. For a first deploy, with nothing to compare with, HEAD.
        required: false

permissions:
  contents: read

# A push is judged once the one before it is deployed, so none overtakes another.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  gate:
    name: Ground gate
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      actions: read
      deployments: read
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # The base is built too, and pages may be dated from the history.
          submodules: recursive
          lfs: true
          persist-credentials: false
      # {{setup}}
      - uses: OWNER/ground-gate@main
        with:
          base: ${{ inputs.base }}
          # Against the push before, a change that failed the gate would go out with the next harmless commit.
          since-deploy: true
          # {{environment}}
          allow-software: true # GitHub's standard runners have no GPU.
          out: ground-gate-report
          save-site: ${{ runner.temp }}/judged-site
      - name: Upload the report
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: ground-gate-report
          path: ground-gate-report
          overwrite: true
      - name: Upload the files that passed
        if: github.event_name != 'pull_request' && github.event_name != 'merge_group'
        uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/judged-site
          include-hidden-files: true

  # Apart from the gate's job, so that the site's build never sees a token that can write.
  comment:
    name: Show the report
    needs: gate
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # For the pictures.
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        continue-on-error: true # The comment then says that there is no report.
        with:
          name: ground-gate-report
          path: ground-gate-report
      - uses: OWNER/ground-gate@main
        with:
          comment: ground-gate-report

  deploy:
    name: Deploy the site
    needs: gate
    if: github.event_name == 'push' || github.event_name == 'workflow_dispatch' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - name: Refuse to deploy an old run again
        if: github.run_attempt > 1
        run: test "$(gh api "repos/$GITHUB_REPOSITORY/git/ref/${GITHUB_REF#refs/}" --jq .object.sha)" = "$GITHUB_SHA"
        env:
          GH_TOKEN: ${{ github.token }}
      - id: deployment
        uses: actions/deploy-pages@v5
