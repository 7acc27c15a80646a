name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Install the npm that package.json names
        run: npm install --global "$(jq -r .packageManager package.json)"
      - run: .ci/run
        env:
          # Ubuntu's AppArmor rules let Chrome start its sandbox, but not the runner's Chromium.
          CHROMIUM: /usr/bin/google-chrome
