name: grade
description: Gates a pull request on its documents' grades, with annotations and a summary. Calls no model and needs no secret.
branding:
  icon: check-square
  color: green

inputs:
  paths:
    description: Files, folders or globs to check, one on each line. By default those of grade.yaml.
    default: ""
  since:
    description: Check only what changed since this git ref. By default the base of the pull request; "" checks everything.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  fail-on:
    description: The mildest severity that fails the gate (blocker, major, minor or note). By default major.
    default: ""
  min-score:
    description: The lowest score that meets the gate. By default the rubric's pass score.
    default: ""
  working-directory:
    description: The folder that holds grade.yaml.
    default: .
  sarif-file:
    description: Also write SARIF to this file, from the working directory.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install grade
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # -I keeps the checked-out files from standing in for Python's own modules.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/grade"
        "$RUNNER_TEMP/grade/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - name: Check the documents
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
        MIN_SCORE: ${{ inputs.min-score }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        arguments=(${SINCE:+"--since=$SINCE"} ${FAIL_ON:+"--fail-on=$FAIL_ON"} ${MIN_SCORE:+"--min-score=$MIN_SCORE"} --)
        while read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$PATHS"
        check() { "$RUNNER_TEMP/grade/bin/grade" check --format "$1" "${arguments[@]}"; }

        # The last call gives the exit code, and any message.
        check markdown >> "$GITHUB_STEP_SUMMARY" 2> /dev/null || true
        if [ -n "$SARIF_FILE" ]; then
          mkdir -p -- "$(dirname -- "$SARIF_FILE")"
          check sarif > "$SARIF_FILE" 2> /dev/null || true
        fi
        check github
