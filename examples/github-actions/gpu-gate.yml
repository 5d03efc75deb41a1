# Fails a pull request that slows a GPU benchmark, and refreshes the baseline on each merge.
#
# Copy it to .github/workflows/. It needs a runner with a GPU and with gpuwork on its PATH. Change the build step and
# the program's path. Do not let pull requests from forks run on your own machine unreviewed.
#
# To accept an intended slowdown, put a line for each pattern in the pull request's description:
#
#   Accept-Slowdown: saxpy/*
#
# The rows stay in the table, marked as accepted. The merge then makes them the new baseline.
name: GPU gate

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  push:
    branches: [main]
  schedule:
    - cron: "0 3 * * 1,4" # GitHub drops a cache that is not used for a week.
  workflow_dispatch: # Makes the first baseline.

permissions:
  contents: read

jobs:
  gate:
    runs-on: [self-hosted, gpu] # One runner for each GPU, so that jobs do not disturb each other.
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4

      - name: Build
        run: cmake -S . -B build && cmake --build build

      - name: Fetch the baseline
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: baseline.json
          key: gpuwork-${{ github.event.pull_request.base.sha }}
          restore-keys: |
            gpuwork-${{ github.event.pull_request.base.sha }}-
            gpuwork-
          fail-on-cache-miss: true

      - name: Measure
        run: gpuwork bench --no-timeline -o new.json -- build/saxpy

      - name: Compare
        if: github.event_name == 'pull_request'
        env:
          DESCRIPTION: ${{ github.event.pull_request.body }} # As a variable, it cannot become shell code.
        run: |
          accepted=()
          while read -r pattern; do
            accepted+=("--accept=$pattern")
          done < <(tr -d '\r' <<<"$DESCRIPTION" | sed -n 's/^Accept-Slowdown: *\(..*\)/\1/p')
          gpuwork compare baseline.json new.json "${accepted[@]}" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Make it the baseline
        if: github.event_name != 'pull_request'
        run: cp new.json baseline.json

      - name: Store the baseline
        if: github.event_name != 'pull_request'
        uses: actions/cache/save@v4
        with:
          path: baseline.json
          key: gpuwork-${{ github.sha }}-${{ github.run_id }}

      - name: Keep the report for `gpuwork history`
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: gpuwork-${{ github.sha }}
          path: new.json
          overwrite: true
