# shellcheck shell=bash
# A throwaway PostgreSQL cluster on a free loopback port.

cluster=

# PostgreSQL refuses to run as root.
as_cluster_owner() {
  if ((EUID == 0)); then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}

# Sets FLUENTCMS_TEST_POSTGRES. Call stop_postgres afterwards, even if this fails.
start_postgres() {
  # Not under TMPDIR, which may be closed to the cluster's owner.
  cluster=$(mktemp -d /tmp/fluentcms-postgres.XXXXXX) || return
  # Other users of the machine can reach the port, so it gets a password. SCRAM is slow in a debug build.
  local password port
  password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "$password" >"$cluster/password"
  ((EUID != 0)) || chown -R nobody "$cluster" || return
  as_cluster_owner initdb --pgdata "$cluster/data" --username fluentcms --pwfile "$cluster/password" \
    --auth md5 --encoding UTF8 --locale C --no-sync >/dev/null || return

  # Binding is the only test of a port that cannot race, so a taken one just means another try.
  for _ in 1 2 3 4 5; do
    port=$((20000 + RANDOM % 10000))
    if as_cluster_owner pg_ctl start --pgdata "$cluster/data" --log "$cluster/log" --wait --silent --options \
      "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=${fsync:-off} -c max_connections=500"; then
      export FLUENTCMS_TEST_POSTGRES=postgres://fluentcms:$password@127.0.0.1:$port/postgres
      return
    fi
  done
  cat "$cluster/log" >&2
  return 1
}

# Prints a pg_ctl command for the cluster, to which a test adds an action.
control_command() {
  ((EUID != 0)) || printf 'runuser -u nobody -- '
  echo "pg_ctl --pgdata $cluster/data --log $cluster/log --wait --silent"
}

stop_postgres() {
  [[ -n $cluster ]] || return 0
  if [[ -f $cluster/data/postmaster.pid ]]; then
    as_cluster_owner pg_ctl stop --pgdata "$cluster/data" --mode immediate --wait --silent || true
  fi
  rm -rf "$cluster"
}
