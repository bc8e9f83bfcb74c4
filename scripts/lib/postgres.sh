# shellcheck shell=bash
# A throwaway PostgreSQL cluster on a free loopback port.

cluster=

# PostgreSQL refuses to run as root.
as_cluster_owner() {
  if ((EUID == 0)); then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}

# Sets FLUENTCMS_TEST_POSTGRES and FLUENTCMS_TEST_THROWAWAY. Call stop_postgres afterwards, even if this fails.
start_postgres() {
  # The user's own TMPDIR may be closed to the cluster's owner. `scratch` is open to it.
  cluster=$(mktemp -d "${scratch:-/tmp}/fluentcms-postgres.XXXXXX") || return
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
      export FLUENTCMS_TEST_POSTGRES=postgres://fluentcms:$password@127.0.0.1:$port/postgres FLUENTCMS_TEST_THROWAWAY=1
      return
    fi
  done
  cat "$cluster/log" >&2
  return 1
}

# Sets FLUENTCMS_TEST_POOL, to the port of a PgBouncer in front of the cluster. A short command would otherwise spend most of
# its time on the start of PostgreSQL's processes.
start_pool() {
  local port=$((30000 + RANDOM % 2000)) password cluster_port
  password=$(<"$cluster/password")
  cluster_port=$(sed -n 4p "$cluster/data/postmaster.pid")
  echo "\"fluentcms\" \"$password\"" >"$cluster/users"
  cat >"$cluster/pool.ini" <<SETTINGS
[databases]
* = host=127.0.0.1 port=$cluster_port
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $port
unix_socket_dir =
auth_type = md5
auth_file = $cluster/users
pidfile = $cluster/pool.pid
logfile = $cluster/pool.log
pool_mode = session
ignore_startup_parameters = extra_float_digits
default_pool_size = 200
max_client_conn = 400
server_idle_timeout = 10
autodb_idle_timeout = 30
SETTINGS
  as_cluster_owner "$FLUENTCMS_TEST_PGBOUNCER" --daemon --quiet "$cluster/pool.ini" || return
  for _ in {1..20}; do
    if psql "postgres://fluentcms:$password@127.0.0.1:$port/postgres" --command '' 2>/dev/null; then
      export FLUENTCMS_TEST_POOL=$port
      return
    fi
    sleep 0.1
  done
  return 1
}

# Prints a pg_ctl command for the cluster, to which a test adds an action.
control_command() {
  ((EUID != 0)) || printf 'runuser -u nobody -- '
  echo "pg_ctl --pgdata $cluster/data --log $cluster/log --wait --silent"
}

stop_postgres() {
  [[ -n $cluster ]] || return 0
  [[ ! -f $cluster/pool.pid ]] || kill -KILL "$(<"$cluster/pool.pid")" || true
  if [[ -f $cluster/data/postmaster.pid ]]; then
    as_cluster_owner pg_ctl stop --pgdata "$cluster/data" --mode immediate --wait --silent || true
  fi
  rm -rf "$cluster"
}
