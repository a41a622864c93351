# Says on each pull request what it would destroy, in one comment for each stack. See docs/ci.md.
name: gke-drift-guard

on: pull_request

permissions: {}

# A slow run of an older push must not overwrite the newer comment.
concurrency:
  group: gke-drift-guard-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  GUARD_URL: https://github.com/your-org/gke-drift-guard
  GUARD_VERSION: v0.5.0 # A tag or a commit, never a branch.
  POLICY: config/self-service.json # In the pack, so that a pull request's own files do not set it.

defaults:
  run:
    shell: bash

jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write # For Google's keyless sign-in. Remove it if you sign in with a key.
      pull-requests: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - { project: infra, stack: staging }
          - { project: infra, stack: prod }
    env:
      PROJECT: ${{ matrix.project }}
      STACK: ${{ matrix.stack }}
    outputs:
      # An empty output does not overwrite another stack's, so any stack can ask.
      approval: ${{ steps.review.outputs.approval }}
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

      - name: Preview
        id: preview
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
        run: |
          guard="$RUNNER_TEMP/gke-drift-guard"
          cd "$PROJECT"
          pulumi preview --stack "$STACK" --non-interactive --json --show-sames --show-replacement-steps \
            --policy-pack "$guard" --policy-pack-config "$guard/$POLICY" > "$RUNNER_TEMP/preview.json"

      - name: Review
        id: review
        if: ${{ !cancelled() }}
        run: |
          guard="$RUNNER_TEMP/gke-drift-guard"
          status=0
          "$guard/venv/bin/gke-drift-guard" review "$RUNNER_TEMP/preview.json" --config "$guard/$POLICY" \
            --source-root "$PROJECT" --fail-on-approved --format markdown > "$RUNNER_TEMP/review.md" || status=$?
          cat "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"
          if [ "$status" -eq 3 ]; then
            echo "approval=needed" >> "$GITHUB_OUTPUT"
          else
            exit "$status"
          fi

      # Also after a failure, or the last push's clean report would stay up.
      - name: Comment
        id: comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          AUTHOR: github-actions[bot] # Whom GH_TOKEN posts as.
          PULL_REQUEST: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          PREVIEW: ${{ steps.preview.outcome }}
        run: |
          export MARKER="<!-- gke-drift-guard $PROJECT $STACK -->"
          {
            echo "$MARKER"
            echo "Stack \`$STACK\` of \`$PROJECT\`, at $COMMIT."
            [ "$PREVIEW" = success ] || echo "**The preview failed, or a policy blocked it.**"
            echo
            if [ -s "$RUNNER_TEMP/review.md" ]; then
              cat "$RUNNER_TEMP/review.md"
            else
              echo "**There is no review.** See the job's log."
            fi
          } > "$RUNNER_TEMP/comment.md"

          # Anyone can paste the marker, so the author has to match too.
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == env.AUTHOR and (.body | startswith(env.MARKER))) | .id'
          comment=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours" | tail -n 1)
          if [ -n "$comment" ]; then
            gh api --silent --method PATCH "$issues/comments/$comment" --field "body=@$RUNNER_TEMP/comment.md"
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$RUNNER_TEMP/comment.md"
          fi

  second-approver:
    needs: review
    if: needs.review.outputs.approval == 'needed'
    runs-on: ubuntu-24.04
    permissions:
      actions: read
    # Give it required reviewers, or this job fails. A private repository needs GitHub Enterprise for that.
    environment: approved-loss
    steps:
      # GitHub creates a missing environment with no reviewers, and such a job starts at once.
      - name: Check that a second person has approved
        id: approval
        env:
          GH_TOKEN: ${{ github.token }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
        run: |
          others='.[] | select(.state == "approved" and .user.login != env.AUTHOR
            and any(.environments[]; .name == "approved-loss")) | .user.login'
          approvers=$(gh api "repos/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID/approvals" --jq "$others")
          if [ -z "$approvers" ]; then
            echo "::error::Nobody but the author has approved. Give the environment approved-loss required reviewers."
            exit 1
          fi
