# Starts a temporary PostgreSQL with pgvector on loopback, sets DOCKET_TEST_POSTGRES_URL, and stops the server when the
# shell exits.

source .ci/apt.sh

find_postgres() {
  local initdb
  initdb=$(command -v initdb || find /usr/lib/postgresql -name initdb 2>/dev/null | sort -V | tail -n 1)
  [ -n "$initdb" ] && dirname "$(readlink -f "$initdb")"
}

has_pgvector() { [ -f "$("$postgres_bin/pg_config" --sharedir 2>/dev/null)/extension/vector.control" ]; }

# Debian 13 and Ubuntu 24.04 package pgvector. On older releases, both pgvector and PostgreSQL come from conda-forge.
install_postgres() {
  echo "Installing PostgreSQL and pgvector" >&2
  as_root apt-get update -qq
  local package
  package=$(apt-cache search --names-only '^postgresql-[0-9]+-pgvector$' | cut -d ' ' -f 1 | sort -V | tail -n 1)
  if [ -n "$package" ]; then
    apt_install "$package"
    postgres_bin=/usr/lib/postgresql/${package//[^0-9]/}/bin
  elif command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$postgres_dir/server" -c conda-forge postgresql pgvector >/dev/null
    postgres_bin=$postgres_dir/server/bin
  else
    echo "apt has no pgvector here. Install it for your PostgreSQL, or install micromamba, and run this again." >&2
    return 1
  fi
}

# PostgreSQL refuses to run as root.
as_server() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u nobody -- "$@"); else "$@"; fi; }

# Prints a folder for temporary files, in memory if possible. Each test creates and drops a hundred tables and indexes,
# which is slow on a disk. A container's /dev/shm may be too small.
fast_temp_folder() {
  if [ "$(df -k --output=avail /dev/shm 2>/dev/null | tail -n 1)" -gt 2000000 ] 2>/dev/null; then echo /dev/shm; else echo /tmp; fi
}

stop_postgres() {
  as_server "$postgres_bin/pg_ctl" -D "$postgres_data" -m immediate stop >/dev/null || true
  rm -rf "$postgres_dir" "$postgres_data"
}

start_postgres() {
  postgres_dir=$(mktemp -d /tmp/docket-postgres.XXXXXX)
  postgres_data=$(mktemp -d "$(fast_temp_folder)/docket-postgres.XXXXXX")
  trap stop_postgres EXIT
  postgres_bin=$(find_postgres) && has_pgvector || install_postgres
  if [ "$(id -u)" = 0 ]; then chown nobody "$postgres_dir" "$postgres_data"; fi

  local port
  port=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })")
  as_server "$postgres_bin/initdb" -D "$postgres_data" -U docket -A trust -E UTF8 --no-locale --no-sync >/dev/null
  as_server "$postgres_bin/pg_ctl" -D "$postgres_data" -l "$postgres_dir/log" -w start \
    -o "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off -c max_connections=200" >/dev/null
  export DOCKET_TEST_POSTGRES_URL="postgres://docket@127.0.0.1:$port/postgres"
}
