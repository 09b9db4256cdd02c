name: Release
on:
  push:
    tags: ["v[0-9]*"]
permissions: {}
concurrency: release-${{ github.ref }}
jobs:
  check:
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yml

  # Compiling runs the dependencies' build scripts, so this job can write nothing.
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/release build out "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: out/
          if-no-files-found: error

  publish:
    needs: [check, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # the release
      packages: write # the image
      id-token: write # to sign the provenance
      attestations: write # to store it
    env:
      REGISTRY: ghcr.io
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: out
      - id: image
        run: scripts/release subject out >>"$GITHUB_OUTPUT"
      - name: Attest the files
        uses: actions/attest-build-provenance@v2
        with:
          subject-path: out/*
      - name: Attest the image
        uses: actions/attest-build-provenance@v2
        with:
          subject-name: ${{ steps.image.outputs.name }}
          subject-digest: ${{ steps.image.outputs.digest }}
      - run: scripts/release publish out "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
