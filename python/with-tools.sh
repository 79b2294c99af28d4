#!/usr/bin/env bash
# Runs a command in this folder, with the tools of requirements-dev.txt. They are installed once, outside the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

: "${TALLYHOOK_CACHE:?Run this through npm or scripts/with-tools.sh, which sets up the tools.}"

if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
  echo "Please install Python 3.11 or newer as python3, with its venv module (on Debian: python3-venv)." >&2
  exit 1
fi

# Other versions of Python or of the tools get another folder, so that clones do not disturb each other.
versions=$({ python3 --version && cat requirements-dev.txt; } | cksum)
venv="$TALLYHOOK_CACHE/python-tools-${versions%% *}"
if [ ! -f "$venv/installed" ]; then
  echo "==> Installing the Python tools into $venv (once)" >&2
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement requirements-dev.txt >&2
  touch "$venv/installed"
fi

PATH="$venv/bin:$PATH" exec "$@"
