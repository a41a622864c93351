# Says each night what has drifted, in one report on the run's summary page. It changes no stack. See docs/ci.md.
name: gke-drift-guard nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions: {}

env:
  GUARD_URL: https://github.com/your-org/gke-drift-guard
  GUARD_VERSION: v0.5.0 # A tag or a commit, never a branch.
  POLICY: config/self-service.json
  PROJECT: infra
  STACKS: staging prod

defaults:
  run:
    shell: bash

jobs:
  drift:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write # For Google's keyless sign-in. Remove it if you sign in with a key.
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: pulumi/actions@v7 # With no command, it only installs the CLI.

      # Sign in to Google Cloud and install your program's dependencies here.

      - name: Install the pack
        id: install
        run: |
          guard="$RUNNER_TEMP/gke-drift-guard"
          git clone --quiet "$GUARD_URL" "$guard"
          git -C "$guard" checkout --quiet "$GUARD_VERSION"
          make -C "$guard" setup

      - name: Preview each stack against the cloud
        id: preview
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
        run: |
          mkdir "$RUNNER_TEMP/previews"
          cd "$PROJECT"
          status=0
          for stack in $STACKS; do
            # A stack that fails or hangs still leaves a file, so the report names it as incomplete.
            if ! timeout --kill-after 1m 20m pulumi preview --stack "$stack" --non-interactive --refresh \
              --json --show-sames --show-replacement-steps > "$RUNNER_TEMP/previews/${stack//\//+}.json"; then
              echo "The preview of $stack failed." >&2
              status=1
            fi
          done
          exit "$status"

      # Drift that is put right in place is of medium severity.
      - name: Review
        id: review
        if: ${{ !cancelled() }}
        run: |
          guard="$RUNNER_TEMP/gke-drift-guard"
          "$guard/venv/bin/gke-drift-guard" review "$RUNNER_TEMP/previews" --config "$guard/$POLICY" \
            --source-root "$PROJECT" --fail-on medium --format markdown >> "$GITHUB_STEP_SUMMARY"
