# Grades what is stale or ungraded, and offers the result as a pull request. Your documents are sent to AGENT.
# Copy it to .github/workflows/, set GRADE_SOURCE and AGENT, add the provider's key as a secret, and allow
# GitHub Actions to create pull requests in the repository's settings.
name: Nightly regrade

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: grade-nightly

env:
  GRADE_SOURCE: git+https://github.com/OWNER/grade@main
  AGENT: openai/gpt-5

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2] # add numbers to spread the documents over more machines
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$GRADE_SOURCE"
      - name: Grade
        env:
          SHARDS: ${{ strategy.job-total }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: grade run --agent "$AGENT" --shard "$SHARD/$SHARDS"
      - name: Keep what was graded, even if some documents failed
        if: ${{ !cancelled() }}
        run: |
          git add --all
          git diff --cached --binary > "$RUNNER_TEMP/grades-$SHARD.patch"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: grades-${{ matrix.shard }}
          path: ${{ runner.temp }}/grades-*.patch

  # Only this job can write to the repository, and it never sees the provider's key.
  propose:
    needs: grade
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: grades-*
          merge-multiple: true
          path: ${{ runner.temp }}/patches
      - name: Open or update the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: grade/nightly
        run: |
          git apply --index --allow-empty --whitespace=nowarn "$RUNNER_TEMP"/patches/*.patch
          if git diff --cached --quiet; then exit 0; fi
          git -c user.name="github-actions[bot]" -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit --message "Regrade the documentation"
          git push --force origin "HEAD:refs/heads/$BRANCH"
          if [ "$(gh pr list --head "$BRANCH" --json number --jq length)" = 0 ]; then
            gh pr create --head "$BRANCH" --title "Regrade the documentation" --body "Only grades and findings changed."
          fi
