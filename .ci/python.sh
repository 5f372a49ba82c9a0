# Creates a virtual environment with the Python tools for the tests and checks, and puts it first on PATH.

source .ci/apt.sh

use_python() {
  local venv="$PWD/.cache/python"
  if ! cmp -s .ci/requirements.txt "$venv/requirements.txt"; then
    echo "Installing Python tools" >&2
    if ! python3 -m venv --clear "$venv" 2>/dev/null; then
      apt_install python3 python3-venv
      python3 -m venv --clear "$venv"
    fi
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
    cp .ci/requirements.txt "$venv/requirements.txt"
  fi
  export PATH="$venv/bin:$PATH"
}
