# shellcheck shell=bash
# Keeps the tests' files in memory, where the machine has room.

scratch=

# Sets `scratch` and TMPDIR, or leaves both as they are. Call remove_scratch afterwards.
scratch_in_memory() {
  local free_kb folder
  free_kb=$(df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 { print $4 }') || return 0
  ((${free_kb:-0} > 4 * 1024 * 1024)) || return 0
  folder=$(mktemp -d /dev/shm/fluentcms-tests.XXXXXX) || return 0
  # Some tests write a program and run it, which a `noexec` mount forbids.
  install -m 700 /dev/null "$folder/program"
  if [[ -x $folder/program ]]; then
    # PostgreSQL may run as another user.
    chmod 711 "$folder"
    scratch=$folder
    export TMPDIR=$folder
  else
    rm -r "$folder"
  fi
}

remove_scratch() {
  [[ -z $scratch ]] || rm -rf "$scratch"
}
