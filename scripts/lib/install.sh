# shellcheck shell=bash
# Installs what the tests need beyond Rust. Each `need_` function fails if it cannot provide its tool.
# Source this from the repository's root. The functions are called as conditions, where `set -e` is off.

clients=$PWD/tests/clients
target=${CARGO_TARGET_DIR:-$PWD/target}
[[ $target == /* ]] || target=$PWD/$target
venv=$target/clients-venv

has() { command -v "$1" >/dev/null; }

# Never asks for a password: a test run should not stop at a prompt.
apt_install() {
  has apt-get || return 1
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo --non-interactive "${as_root[@]}")
  echo "Installing $* with apt-get"
  "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@"
}

brew_install() {
  has brew || return
  echo "Installing $* with Homebrew"
  brew install "$@"
}

# conda_install FOLDER PROGRAM PACKAGE
conda_install() {
  [[ -x $1/bin/$2 ]] && return
  has micromamba || return
  echo "Installing $3 with micromamba"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "$3" >/dev/null
}

# Puts the server's programs on PATH, where Debian and Homebrew leave them off it.
find_postgres() {
  has initdb && has pg_ctl && has psql && return
  local folder newest=
  for folder in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin {/opt/homebrew,/usr/local}/opt/postgresql*/bin; do
    if [[ -x $folder/initdb ]]; then newest=$folder; fi
  done
  [[ -n $newest ]] && export PATH=$newest:$PATH
}

need_postgres() {
  find_postgres || { { apt_install postgresql || brew_install postgresql@17; } && find_postgres; }
}

find_pgbouncer() {
  FLUENTCMS_TEST_PGBOUNCER=$(PATH=$PATH:/usr/sbin command -v pgbouncer) && export FLUENTCMS_TEST_PGBOUNCER
}

need_pgbouncer() {
  find_pgbouncer || { { apt_install pgbouncer || brew_install pgbouncer; } && find_pgbouncer; }
}

# The build bundles the desk's editor with it, so call this before cargo.
need_npm() {
  has npm || apt_install nodejs npm || brew_install node
}

# need_npm_packages FOLDER
need_npm_packages() {
  need_npm || return
  node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' || return
  local installed=$1/node_modules/installed-lock.json
  cmp -s "$1/package-lock.json" "$installed" && return
  echo "Installing the packages of ${1#"$PWD"/} from npm"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund) && cp "$1/package-lock.json" "$installed"
}

need_python_packages() {
  local installed=$venv/installed-requirements.txt
  cmp -s "$clients/requirements.txt" "$installed" && "$venv/bin/python" -c '' && return
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv || brew_install python || return
  echo "Installing the test packages from PyPI"
  python3 -m venv --clear "$venv" &&
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$clients/requirements.txt" &&
    cp "$clients/requirements.txt" "$installed"
}

# The headless shell draws no browser around each page, which halves the tests' work.
need_chromium() {
  [[ -n ${FLUENTCMS_TEST_CHROMIUM:-} ]] && return
  has chromium-headless-shell || apt_install chromium-headless-shell ||
    has chromium || has google-chrome || apt_install chromium || return
  FLUENTCMS_TEST_CHROMIUM=$(command -v chromium-headless-shell || command -v chromium || command -v google-chrome) &&
    export FLUENTCMS_TEST_CHROMIUM
}

# The tests of TLS make their certificates with it.
need_openssl() { has openssl || apt_install openssl; }

need_mailpit() {
  need_openssl || return
  local program
  if ! program=$(command -v mailpit); then
    conda_install "$target/mailpit" mailpit mailpit || return
    program=$target/mailpit/bin/mailpit
  fi
  export FLUENTCMS_TEST_MAILPIT=$program
}

need_node_22() {
  FLUENTCMS_TEST_NODE_22=$(command -v node)
  export FLUENTCMS_TEST_NODE_22
  # Astro asks for the most.
  printf '%s\n' v22.23.4 "$(node --version)" | sort -V -C && return
  FLUENTCMS_TEST_NODE_22=$target/node/bin/node
  conda_install "$target/node" node 'nodejs>=22.23.4'
}

# Under an older Node.js, npm would leave out the native parts of its packages.
need_example_site() {
  need_node_22 || return
  PATH=$(dirname "$FLUENTCMS_TEST_NODE_22"):$PATH need_npm_packages "$PWD/examples/site"
}

# Sets `semver_checks`. An unoptimised build takes a third of the time, and the comparison is short.
need_semver_checks() {
  # shellcheck disable=SC2034
  semver_checks=$(command -v cargo-semver-checks) && return
  semver_checks=$target/tools/bin/cargo-semver-checks
  [[ -x $semver_checks ]] && return
  echo "Installing cargo-semver-checks with cargo"
  CARGO_PROFILE_DEV_DEBUG=false cargo install --quiet --locked --debug --root "$target/tools" cargo-semver-checks@0.51.0
}
