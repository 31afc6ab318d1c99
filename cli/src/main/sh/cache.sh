# shellcheck shell=bash disable=SC2154 # runtime.sh sets java and java_options.
# The user's cache of quick starts. An entry serves one installation and one JDK. It has a copy of the
# jars, since Java 17 archives no class from a path with a space, and what prepare_start adds to them.
# Its list of files is written last, and from then on it never changes.

# choose_build HOME: sets build to an entry, made now if need be, or else to HOME itself.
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
    # Java ends by itself on Ctrl-C, after which bash would go on.
    trap 'exit 130' INT
    (make_entry) 3>&2 </dev/null >/dev/null 2>&1 || true
  fi
  find_entry || build=$home
}

# Code is loaded from an entry, so only the user's own count.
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

# A jar or the JDK may have been replaced, also by an older one.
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

# Runs in a subshell, whose descriptor 3 is the user's stderr. Any failure leaves no entry.
make_entry() {
  umask 077
  mkdir -p "$cache" && [ -O "$cache" ] || return
  # Of several first runs one prepares, and the others go on without waiting.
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

# Entries that no run has used for a week, also those of a preparation that was killed.
remove_unused() {
  local old
  for old in "$cache"/??????; do
    if [ -e "$old/identity" ] && [ -z "$(find "$old/used" -mtime -7)" ]; then
      rm -rf "$old"
    fi
  done
}
