name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # The same Rust as in CI, so that what is released is what was tested.
    container: rust:1.96-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - run: rustup target add wasm32-unknown-unknown
      - run: npm ci
      - name: Pack the server and the TypeScript client
        run: |
          mkdir packages
          npm pack --pack-destination packages
          bash scripts/with-tools.sh npm pack ./client --pack-destination packages
      - name: Play the demo from the tarball
        run: |
          cd "$(mktemp --directory)"
          npm install "$GITHUB_WORKSPACE"/packages/tallyhook-server-*.tgz
          npx --no tallyhook demo --once
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: packages
          if-no-files-found: error

  wheel:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install build
      - run: python -m build --wheel --outdir packages python/
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: packages
          if-no-files-found: error

  # Only this job may write to the repository, and it runs none of the project's dependencies.
  attach:
    needs: [build, wheel]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - name: Attach the packages to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" packages/* --clobber
