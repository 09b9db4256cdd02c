name: CI
on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call: # a tag is checked by release.yml
permissions: {}
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Remove the runner's yq, which is not the Debian program of that name
        run: sudo rm -f /usr/bin/yq /usr/local/bin/yq
      - name: Run every check, as root for the containers
        run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" .ci/run
