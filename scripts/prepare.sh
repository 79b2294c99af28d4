#!/usr/bin/env bash
# npm runs `prepare` after `npm install` in a clone, which must stay quick, and when it installs this package from a
# git URL, which needs the build. It sets npm_package_resolved only when it is making a package.
set -euo pipefail

[ -n "${npm_package_resolved:-}" ] || exit 0
# The build may run `npm install`, which would otherwise come back here.
unset npm_package_resolved
exec bash scripts/with-tools.sh node scripts/build.ts package
