# Save as .github/workflows/anek.yml, and fill in each REPLACE.
# It expects features/, anek.config.yaml and anek.lock (if you use a model) in the repository.
name: anek

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # A git URL with a tag or commit, or a path such as ./vendor/anek.
  # Never the bare name: the package called anek on PyPI is another project.
  ANEK_SOURCE: git+https://git.example.com/REPLACE/anek.git@REPLACE
  AGENT_URL: https://REPLACE.example.com/chat

jobs:
  trials:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      # The merge needs every shard, a failing one too.
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "$ANEK_SOURCE"
      - name: Run one shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
          # Only judged steps and users with a goal need it: --frozen takes wordings from anek.lock.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        # With no model there is no anek.lock: put --offline in place of --frozen.
        # The rule voices say the same in every run.
        run: >-
          anek run --agent "$AGENT_URL" --frozen
          --shard "$SHARD/$SHARDS" --results-dir shards --run-id "shard-$SHARD"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: anek-shard-${{ matrix.shard }}
          path: shards
          # Running a failed job again replaces its shard.
          overwrite: true

  # Make this the required check: only the merged run applies every gate.
  report:
    needs: trials
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "$ANEK_SOURCE"
      - uses: actions/download-artifact@v8
        with:
          pattern: anek-shard-*
          path: shards
      - name: Merge the shards
        run: anek report shards --junit junit.xml --html report.html --markdown summary.md
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: anek-report
          path: |
            junit.xml
            report.html
            anek-results
          overwrite: true
