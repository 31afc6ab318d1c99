# shellcheck shell=bash
# What the launcher and its build share. Every process started here delays every run.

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

# The heap starts small and grows only if rows are large. The optimising compiler waits twenty times
# longer than usual, as it pays only in loops over rows. A class archive that does not fit this JVM
# is passed over in silence, and the JVM's own messages stay out of stdout.
java_options=(
  -XX:+UseSerialGC -Xms32m -Xmn16m -XX:-UsePerfData
  -XX:Tier4InvocationThreshold=100000 -XX:Tier4MinInvocationThreshold=12000
  -XX:Tier4CompileThreshold=300000 -XX:Tier4BackEdgeThreshold=800000
  -Xshare:auto -Xlog:disable -XX:+DisplayVMOutputToStderr
  --enable-native-access=ALL-UNNAMED
)

# is_stale ROOT: whether the build is missing, or older than a source or a folder of sources.
is_stale() {
  local stamp=$1/.build/current/stamp
  [ ! -e "$stamp" ] ||
    [ -n "$(find "$1"/pom.xml "$1"/*/pom.xml "$1"/{core,sql,lake,cloud,cli}/src/main -newer "$stamp" -print -quit)" ]
}

# run_lockstep BUILD ARGUMENT...: becomes the JVM.
run_lockstep() {
  local build=$1 columns=0 size own_options
  shift
  if [ -t 2 ] && [ "${TERM:-dumb}" != dumb ]; then
    size=$(stty size <&2 2>/dev/null) || size=
    columns=${size##* }
    [ "${columns:-0}" -gt 0 ] || columns=80
  fi
  read -r -a own_options <<<"${LOCKSTEP_JAVA_OPTS:-}"
  # By its real path: a rebuild moves the link, and the archive names its jars.
  build=$(cd -P "$build" && pwd)
  exec "$java" "${java_options[@]}" "-XX:SharedArchiveFile=$build/classes.jsa" \
    "-Dlockstep.columns=$columns" "-Dlockstep.cloud=$build/lib/cloud" ${own_options[@]+"${own_options[@]}"} \
    -cp "$build/lib/*" dev.lockstep.cli.Main "$@"
}
