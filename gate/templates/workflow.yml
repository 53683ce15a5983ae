# Deploys the site only after ground-gate has passed it.
# Replace OWNER with the account that hosts ground-gate, and pin a tag or a commit in place of main.
name: Gate and deploy

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    name: Ground gate
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      actions: read
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The base is built too, and Quartz reads page dates from the history.
          submodules: recursive
          lfs: true
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Against the push before, a change that failed the gate would go out with the next harmless commit.
      - name: Find the commit that was last deployed
        id: deployed
        if: github.event_name == 'push'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch "$GITHUB_REF_NAME" --event push \
            --status success --limit 1 --json headSha --jq '.[].headSha')
          echo "sha=$sha" >> "$GITHUB_OUTPUT"
      - uses: OWNER/ground-gate@main
        with:
          base: ${{ steps.deployed.outputs.sha || github.event.pull_request.base.sha || github.event.before }}
          allow-software: true # GitHub's standard runners have no GPU.
          out: ground-gate-report
      - name: Upload the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: ground-gate-report
          path: ground-gate-report

  deploy:
    name: Deploy Quartz
    needs: gate
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
          lfs: true
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Keep this command, and the path below it, the same as [build] in ground-gate.toml.
      - run: npm ci && npx quartz build
      - uses: actions/upload-pages-artifact@v3
        with:
          path: public
      - id: deployment
        uses: actions/deploy-pages@v4
