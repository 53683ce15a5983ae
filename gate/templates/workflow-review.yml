# Gates each pull request. It deploys nothing.
# Replace OWNER with the account that hosts ground-gate, and pin a tag or a commit in place of main.
name: Ground gate

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
