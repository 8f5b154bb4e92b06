name: arc-control-mcp flows
description: Run saved flows in a headless Chromium, and upload their reports and bug files.

inputs:
  flows:
    description: The folder of the flows and environments, from the root of the workspace.
    default: flows
  suite:
    description: Run only the flows of this suite.
  environment:
    description: The name of the environment to run against.
  base-url:
    description: The address that takes the place of each flow's starting origin.
  shard:
    description: Run only one part of the flows, such as 1/4.
  retries:
    description: Further attempts at a flow that fails.
  workers:
    description: Flows at a time. The default is one a core, up to 4.
  heal:
    description: With false, an action fails even if its control was only renamed.
    default: "true"
  fail-on-page-errors:
    description: With true, a flow fails if it meets an uncaught exception or a failed request.
    default: "false"
  upload:
    description: With false, no artifact is uploaded.
    default: "true"
  artifact-name:
    description: The start of the artifact's name. The suite, the environment and the shard are added to it.
    default: flow-reports
  retention-days:
    description: How many days the artifact is kept.
    default: "7"

outputs:
  reports:
    description: The folder that holds junit.xml, report.html and bugs.
    value: ${{ steps.run.outputs.reports }}
  exit-code:
    description: 0 if all flows passed, 1 if one failed, and 2 if something kept one from running.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Build arc-control-mcp
      shell: bash
      run: |
        if ! node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major * 1000 + +minor < 20019 ? 1 : 0)'; then
          echo '::error::arc-control-mcp needs Node 20.19 or later. Put actions/setup-node before this action.'
          exit 2
        fi
        cd "$GITHUB_ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run --silent build
        if [ -z "${ARC_MCP_CHROMIUM:-}" ]; then node dist/main.js install-browser; fi

    - name: Run the flows
      id: run
      shell: bash
      # An input reaches the script as a variable, so it stays text whatever it holds.
      env:
        ARC_MCP_FLOWS_DIR: ${{ inputs.flows }}
        SUITE: ${{ inputs.suite }}
        ENVIRONMENT: ${{ inputs.environment }}
        BASE_URL: ${{ inputs.base-url }}
        SHARD: ${{ inputs.shard }}
        RETRIES: ${{ inputs.retries }}
        WORKERS: ${{ inputs.workers }}
        HEAL: ${{ inputs.heal }}
        FAIL_ON_PAGE_ERRORS: ${{ inputs.fail-on-page-errors }}
        UPLOAD: ${{ inputs.upload }}
        ARTIFACT_NAME: ${{ inputs.artifact-name }}
      run: |
        for pair in "heal=$HEAL" "fail-on-page-errors=$FAIL_ON_PAGE_ERRORS" "upload=$UPLOAD"; do
          if [ "${pair#*=}" != true ] && [ "${pair#*=}" != false ]; then
            echo "::error::The input ${pair%%=*} must be true or false."
            echo 'exit-code=2' >> "$GITHUB_OUTPUT"
            exit 2
          fi
        done

        reports=$(mktemp -d "$RUNNER_TEMP/flow-reports-XXXXXX")
        artifact="$ARTIFACT_NAME${SUITE:+-$SUITE}${ENVIRONMENT:+-$ENVIRONMENT}${SHARD:+-${SHARD/\//-of-}}"
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        # GitHub refuses these characters in the name of an artifact.
        echo "artifact=$(printf %s "$artifact" | tr '\\/":<>|*?\r\n' '[_*]')" >> "$GITHUB_OUTPUT"

        flags=("--junit=$reports/junit.xml" "--html=$reports/report.html" "--bugs=$reports/bugs")
        for pair in "suite=$SUITE" "env=$ENVIRONMENT" "base-url=$BASE_URL" "shard=$SHARD" "retries=$RETRIES" "workers=$WORKERS"; do
          if [ -n "${pair#*=}" ]; then flags+=("--$pair"); fi
        done
        if [ "$HEAL" = false ]; then flags+=(--no-heal); fi
        if [ "$FAIL_ON_PAGE_ERRORS" = true ]; then flags+=(--fail-on-page-errors); fi
        export ARC_MCP_BROWSER="${ARC_MCP_BROWSER:-chromium}" ARC_MCP_HEADLESS="${ARC_MCP_HEADLESS:-1}"

        # A failure quotes the page, and the runner must not take that text for a workflow command.
        resume=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$resume"
        code=0
        node "$GITHUB_ACTION_PATH/dist/main.js" run "${flags[@]}" 2>&1 || code=$?
        echo "::$resume::"
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"

    - name: Upload the reports and bug files
      if: ${{ !cancelled() && inputs.upload == 'true' && steps.run.outputs.reports != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.run.outputs.artifact }}
        path: ${{ steps.run.outputs.reports }}
        retention-days: ${{ inputs.retention-days }}
        if-no-files-found: ignore
