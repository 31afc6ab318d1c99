# shellcheck shell=bash disable=SC2154 # runtime.sh sets java and java_options.
# A per-user cache that makes Lockstep start faster. Each entry belongs to one installation and one
# JDK. It holds what prepare_start creates, and a copy of the jars, because Java 17 cannot archive
# classes from a path with a space. An entry's list of files is written last, and after that the
# entry never changes.
#
# These steps cut a prototype's start from 0.67 s to 0.20 s. They are written here because Java 17
# does not keep a class archive current by itself.

# choose_build HOME: sets build to a cache entry, creating one if necessary. If the cache cannot be
# used, sets it to HOME.
choose_build() {
  local home=$1 cache java_file identity checksum complaint
  java_file=$(command -v "$java")
  read -r checksum <"$home/lib/checksum"
  identity="$checksum $home $java_file"
  case ${XDG_CACHE_HOME:-} in
    /*) cache=$XDG_CACHE_HOME/lockstep ;;
    # Under sudo, HOME may be another user's.
    *) if [ -O "${HOME:-}" ]; then cache=$HOME/.cache/lockstep; else cache=; fi ;;
  esac
  case $cache in *:* | [!/]*) cache= ;; esac

  find_entry && return
  if ! complaint=$("$java" "${java_options[@]}" -version 2>&1); then
    echo "error: Lockstep needs Java 17 or later, and $java_file said: ${complaint%%$'\n'*}" >&2
    exit 1
  fi
  if [ -n "$cache" ]; then
    # On Ctrl-C, Java exits normally, and without this trap bash would carry on.
    trap 'exit 130' INT
    (make_entry) 3>&2 </dev/null >/dev/null 2>&1 || true
  fi
  find_entry || build=$home
}

# Sets build to a usable entry. Code is loaded from it, so the current user must own it.
find_entry() {
  [ -n "$cache" ] && [ -O "$cache" ] || return
  for build in "$cache"/??????; do
    if [ -O "$build" ] && is_whole "$build" && is_current "$build"; then
      { echo >"$build/used"; } 2>/dev/null || true
      return 0
    fi
  done
  return 1
}

is_whole() {
  local file
  [ -s "$1/files" ] || return
  while IFS= read -r file; do
    [ -s "$1/$file" ] || return
  done <"$1/files"
}

# Checks that no jar and no JDK was replaced. Times must be equal, since a replacement may be older.
is_current() {
  local made_for jar own=("$home"/lib/*.jar) copies=("$1"/lib/*.jar)
  IFS= read -r made_for <"$1/identity" && [ "$made_for" = "$identity" ] || return
  same_time "$java_file" "$1/identity" && [ ${#own[@]} = ${#copies[@]} ] || return
  for jar in "${own[@]}"; do
    same_time "$jar" "$1/lib/${jar##*/}" || return
  done
}

same_time() {
  ! [ "$1" -nt "$2" ] && ! [ "$1" -ot "$2" ]
}

# Creates an entry, or nothing if any step fails. Runs in a subshell whose descriptor 3 is the
# user's stderr.
make_entry() {
  umask 077
  mkdir -p "$cache" && [ -O "$cache" ] || return
  # If several first runs start together, one creates the entry and the others do not wait for it.
  if command -v flock; then
    exec 9>"$cache/lock" && flock -n 9 || return
    find_entry && return
  fi
  remove_unused

  entry=$(mktemp -d "$cache/XXXXXX") || return
  trap 'rm -rf "$entry"' EXIT
  trap 'exit 1' HUP INT TERM
  echo >"$entry/used" && echo "$identity" >"$entry/identity" || return
  # On a noexec mount no file counts as executable, and no native library would load.
  chmod +x "$entry/identity" && [ -x "$entry/identity" ] || return
  touch -r "$java_file" "$entry/identity" && mkdir "$entry/lib" || return
  cp -p "$home"/lib/*.jar "$entry/lib" && is_current "$entry" || return
  [ ! -t 3 ] || echo "Preparing Lockstep; later runs start at once." >&3
  prepare_start "$entry" "$home"/lib/duckdb/*.jar && cd "$entry" || return
  find . -type f ! -name used ! -name 'files*' >files.new || return
  sync lib/* classes.jsa || true
  mv files.new files && trap - EXIT
}

# Deletes entries that no run has used for a week, including incomplete ones left by a killed run.
remove_unused() {
  local old
  for old in "$cache"/??????; do
    if [ -e "$old/identity" ] && [ -z "$(find "$old/used" -mtime -7)" ]; then
      rm -rf "$old"
    fi
  done
}
