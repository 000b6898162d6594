# A search in 4 shards, as a matrix. Set the repository variable PEPCHECK_DEB to the
# address of the .deb of one release: every job needs the same version.
name: pepcheck
on: [push, pull_request]
permissions:
  contents: read
env:
  PEPCHECK_DEB: ${{ vars.PEPCHECK_DEB }}

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - run: curl -fsSL -o pepcheck.deb "$PEPCHECK_DEB" && sudo dpkg -i pepcheck.deb
      # A shard that finds no bug is inconclusive, status 3: the verdict is merge's.
      - run: |
          mkdir reports
          pepcheck explore src/main.pep --shard ${{ matrix.shard }}/${{ strategy.job-total }} --time 30m \
            --format json --out reports/schedules > reports/${{ matrix.shard }}.json || [ $? -eq 3 ]
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: reports
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - run: curl -fsSL -o pepcheck.deb "$PEPCHECK_DEB" && sudo dpkg -i pepcheck.deb
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: reports
          merge-multiple: true
      - run: pepcheck merge reports/*.json
