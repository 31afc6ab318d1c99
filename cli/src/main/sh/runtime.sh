# shellcheck shell=bash
# Shared by the launchers of the checkout and of the distribution archive. Start as few processes
# here as possible, because each one delays every run.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "error: Lockstep needs Java 17 or later. Install a JDK, or set JAVA_HOME." >&2
  exit 1
fi

# Cron sets no locale, and Java would then garble names that are not ASCII in arguments and paths.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-}}} in
  C.UTF-8 | C.utf8) ;;
  *) case $OSTYPE in darwin*) ;; *) export LC_ALL=C.UTF-8 ;; esac ;;
esac

# The heap starts small and grows only if rows are large. The optimising compiler's thresholds are
# twenty times the defaults, because it pays off only in loops over rows. A class data sharing (CDS)
# archive that does not match this JVM is silently ignored, and the JVM's own messages stay out of
# stdout. The last two options suppress warnings about libraries on Java 24 and later. The last is a
# system property because Java 17 rejects the equivalent flag.
java_options=(
  -XX:+UseSerialGC -Xms48m -Xmn32m -XX:-UsePerfData
  -XX:Tier4InvocationThreshold=100000 -XX:Tier4MinInvocationThreshold=12000
  -XX:Tier4CompileThreshold=300000 -XX:Tier4BackEdgeThreshold=800000
  -Xshare:auto -Xlog:disable -XX:+DisplayVMOutputToStderr
  --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow
)

# hide_secrets SCRIPT ARGUMENT...: every user can read a process's arguments, but not its environment.
# So if a URL may hold a password, this starts the script again with that argument in a variable.
# HiddenArguments puts it back.
hide_secrets() {
  local script=$1 argument shown=() hidden=
  shift
  for argument; do
    case $argument in
      *://*[@?\;\&]* | *jdbc:*)
        export "LOCKSTEP_ARGUMENT_${#shown[@]}=$argument"
        argument='***' hidden=yes
        ;;
    esac
    shown+=("$argument")
  done
  [ -z "$hidden" ] || exec "$BASH" "$script" "${shown[@]}"
}

# is_stale ROOT: whether the build is missing, or older than a source or a folder of sources.
is_stale() {
  local stamp=$1/.build/current/stamp
  [ ! -e "$stamp" ] ||
    [ -n "$(find "$1"/pom.xml "$1"/*/pom.xml "$1"/{core,sql,lake,cloud,cli}/src/main -newer "$stamp" -print -quit)" ]
}

# prepare_start BUILD DUCKDB_JAR: extracts the native libraries and creates the CDS archive for the
# jars in BUILD/lib. The full DuckDB jar would extract its library on every start, whereas the
# "nolib" jar loads it from its own folder. Lockstep also works without the CDS archive, so that
# step may fail.
prepare_start() {
  "$java" "${java_options[@]}" -cp "$1/lib/*" dev.lockstep.cli.NativeLibrary "$2" "$1/lib" || return
  "$java" "${java_options[@]}" -cp "$1/lib/*" dev.lockstep.sql.sqlite.SqliteLibrary "$1/lib" || return
  "$java" "${java_options[@]}" "-XX:ArchiveClassesAtExit=$1/classes.jsa" -cp "$1/lib/*" \
    dev.lockstep.cli.CdsTrainingRun "$1/rehearsal" >"$1/log" 2>&1 || {
    cat "$1/log"
    rm -f "$1/classes.jsa"
  }
  rm -rf "$1/rehearsal" "$1/log"
}

# run_lockstep BUILD LIB ARGUMENT...: replaces this shell with the JVM, using the jars and the CDS
# archive in BUILD. LIB holds the folders of jars that few runs need. Neither path may contain
# symbolic links, because the CDS archive records the paths of its jars.
run_lockstep() {
  local build=$1 lib=$2 class_path="$1/lib/*" columns=0 size own_options
  shift 2
  if [ -t 2 ] && [ "${TERM:-dumb}" != dumb ]; then
    size=$(stty size <&2 2>/dev/null) || size=
    columns=${size##* }
    [ "${columns:-0}" -gt 0 ] || columns=80
  fi
  read -r -a own_options <<<"${LOCKSTEP_JAVA_OPTS:-}"
  if [ -e "$build/classes.jsa" ]; then
    java_options+=("-XX:SharedArchiveFile=$build/classes.jsa")
  else
    class_path+=":$lib/duckdb/*"
  fi
  # A process that stays running gives back what DuckDB and the compiler have freed, which malloc would
  # keep. Java has that option only from 17.0.9 on.
  case " $* " in
    *" --every"*) java_options+=(-XX:+IgnoreUnrecognizedVMOptions -XX:TrimNativeHeapInterval=20000) ;;
  esac
  exec "$java" "${java_options[@]}" "-Dlockstep.columns=$columns" "-Dlockstep.cloud=$lib/cloud" \
    "-Dorg.sqlite.lib.path=$build/lib" ${own_options[@]+"${own_options[@]}"} -cp "$class_path" dev.lockstep.cli.Main "$@"
}

# refuse_colon FOLDER
refuse_colon() {
  case $1 in
    *:*)
      echo "error: Java cannot load from a path with a colon. Move $1." >&2
      exit 1
      ;;
  esac
}
