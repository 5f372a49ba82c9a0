# Starts a throwaway PostgreSQL on loopback, sets DOCKET_TEST_POSTGRES_URL, and stops it when the shell ends.

source .ci/apt.sh

find_postgres() {
  local initdb
  initdb=$(command -v initdb || find /usr/lib/postgresql -name initdb 2>/dev/null | sort -V | tail -n 1)
  [ -n "$initdb" ] && dirname "$initdb"
}

# PostgreSQL refuses to run as root.
as_server() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u nobody -- "$@"); else "$@"; fi; }

stop_postgres() {
  as_server "$postgres_bin/pg_ctl" -D "$postgres_dir/data" -m immediate stop >/dev/null || true
  rm -rf "$postgres_dir"
}

start_postgres() {
  if ! postgres_bin=$(find_postgres); then
    echo "Installing PostgreSQL" >&2
    apt_install postgresql
    postgres_bin=$(find_postgres)
  fi
  postgres_dir=$(mktemp -d /tmp/docket-postgres.XXXXXX)
  if [ "$(id -u)" = 0 ]; then chown nobody "$postgres_dir"; fi
  trap stop_postgres EXIT

  local port
  port=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })")
  as_server "$postgres_bin/initdb" -D "$postgres_dir/data" -U docket -A trust -E UTF8 --no-locale --no-sync >/dev/null
  as_server "$postgres_bin/pg_ctl" -D "$postgres_dir/data" -l "$postgres_dir/log" -w start \
    -o "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off -c max_connections=200" >/dev/null
  export DOCKET_TEST_POSTGRES_URL="postgres://docket@127.0.0.1:$port/postgres"
}
