# On the main branch, publishes the committed site/ folder, so the data never has to leave your
# machine. In the repository's settings, set Pages to deploy from GitHub Actions. The site will be
# public. On a pull request, once there are snapshots, fails if the model is shown to be worse.
name: Publish
on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  publish:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    concurrency:
      group: pages
      cancel-in-progress: false
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    env:
      MARGIN: "0.01"
      # What pip should install onrecord from, such as git+ and the address that you cloned.
      ONRECORD_SOURCE: ${{ vars.ONRECORD_SOURCE }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # the merge commit, whose first parent is the base branch
      - if: hashFiles('snapshots/*/snapshot.json') != ''
        uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - if: hashFiles('snapshots/*/snapshot.json') != ''
        name: Install onrecord
        run: pip install "${ONRECORD_SOURCE:?Set this variable in the settings of the repository.}"
      - if: hashFiles('snapshots/*/snapshot.json') != ''
        name: Compare with the base branch
        shell: bash # which keeps the status of a command in a pipe
        run: onrecord diff --since HEAD^1 --fail-if-worse "$MARGIN" --markdown | tee -a "$GITHUB_STEP_SUMMARY"
