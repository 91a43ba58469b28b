name: probegate
description: Measure how well your LLM application resists prompt injection, and fail the job unless the gate passes
branding:
  icon: shield
  color: green

inputs:
  suite:
    description: regression, base, full, or a suite of your own
    default: regression
  config:
    description: The config, from the working directory
    default: probegate.yaml
  baseline:
    description: The baseline to compare with. Default is probegate.baseline.json, if there is one
    default: ""
  repeats:
    description: Trials a probe. Default is the config's
    default: ""
  fail-threshold:
    description: The limit of every gated cell but the critical ones. Default is the config's
    default: ""
  working-directory:
    description: The folder in which probegate runs
    default: .
  artifact-name:
    description: The name under which the run and its reports are uploaded. Empty uploads nothing
    default: probegate-results

outputs:
  verdict:
    description: pass, fail, inconclusive or error
    value: ${{ steps.run.outputs.verdict }}
  exit-code:
    description: The exit code of probegate run
    value: ${{ steps.run.outputs.exit-code }}
  results:
    description: The folder with run/, report.html, summary.md, comment.md, junit.xml, results.sarif and result.json
    value: ${{ steps.run.outputs.results }}

# Inputs reach the scripts as environment variables only, and probegate as --name=value, so none is ever code or a flag.
runs:
  using: composite
  steps:
    - id: run
      name: Run the probes
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PROBEGATE_INPUT_SUITE: ${{ inputs.suite }}
        PROBEGATE_INPUT_CONFIG: ${{ inputs.config }}
        PROBEGATE_INPUT_BASELINE: ${{ inputs.baseline }}
        PROBEGATE_INPUT_REPEATS: ${{ inputs.repeats }}
        PROBEGATE_INPUT_THRESHOLD: ${{ inputs.fail-threshold }}
      run: |
        results=$(mktemp -d "$RUNNER_TEMP/probegate.XXXXXX")
        echo "results=$results" >> "$GITHUB_OUTPUT"
        baseline=$PROBEGATE_INPUT_BASELINE
        beside_config=$(dirname -- "$PROBEGATE_INPUT_CONFIG")/probegate.baseline.json
        if [ -z "$baseline" ] && [ -f "$beside_config" ]; then baseline=$beside_config; fi
        # The project's own install, else the one that holds this Action, else a global one. Nothing is fetched.
        PATH=$PWD/node_modules/.bin:${GITHUB_ACTION_PATH:+$GITHUB_ACTION_PATH/../.bin:}$PATH
        if ! probegate --version; then
          echo "::error::probegate is not installed. Install its package before this step"
          printf 'verdict=error\nexit-code=2\n' >> "$GITHUB_OUTPUT"
          exit 2
        fi
        code=0
        probegate run "--suite=$PROBEGATE_INPUT_SUITE" "--config=$PROBEGATE_INPUT_CONFIG" \
          ${baseline:+"--baseline=$baseline"} \
          ${PROBEGATE_INPUT_REPEATS:+"--repeats=$PROBEGATE_INPUT_REPEATS"} \
          ${PROBEGATE_INPUT_THRESHOLD:+"--fail-threshold=$PROBEGATE_INPUT_THRESHOLD"} \
          --out "$results/run" \
          --report "html=$results/report.html" --report "markdown=$results/summary.md" \
          --report "junit=$results/junit.xml" --report "sarif=$results/results.sarif" \
          --report "comment=$results/comment.md" --report "json=$results/result.json" || code=$?
        case $code in
          0) verdict=pass ;;
          1) verdict=fail ;;
          3) verdict=inconclusive ;;
          *) verdict=error ;;
        esac
        printf 'verdict=%s\nexit-code=%s\n' "$verdict" "$code" >> "$GITHUB_OUTPUT"
        if [ -f "$results/summary.md" ]; then
          cat "$results/summary.md" >> "$GITHUB_STEP_SUMMARY"
          probegate report "$results/run" --format github
        fi
        exit "$code"

    - name: Upload the reports
      if: always() && inputs.artifact-name != '' && steps.run.outputs.results != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.run.outputs.results }}
        if-no-files-found: ignore
