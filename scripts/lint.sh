#!/usr/bin/env bash
# npm run lint: formatting, lints and types. Any warning fails.
set -euo pipefail

check() {
  echo "==> $*" >&2
  "$@"
}

check cargo fmt --all --check
check cargo clippy --workspace --all-targets --locked -- --deny warnings
check cargo clippy --package tallyhook --target wasm32-unknown-unknown --locked -- --deny warnings
check cargo clippy --package tallyhook-sandbox --lib --target wasm32-unknown-unknown --locked -- --deny warnings
check biome ci --error-on-warnings
for project in $(git ls-files '*tsconfig.json'); do
  check tsc --project "$project"
done
check bash python/with-tools.sh ruff check
check bash python/with-tools.sh ruff format --check
check bash python/with-tools.sh mypy --strict
check shellcheck .ci/run scripts/*.sh python/*.sh crates/simulator/plant.sh
