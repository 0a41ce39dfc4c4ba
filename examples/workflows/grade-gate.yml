# The gate. It calls no model and needs no secret, so it works on pull requests from forks too.
# Copy it to .github/workflows/, and replace OWNER/grade@main with your copy of grade at a tag or commit.
name: Documentation gate

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the history tells which documents changed
          persist-credentials: false
      - uses: OWNER/grade@main
        with:
          fail-on: major
