# shellcheck shell=bash
# Times the two sides of a case in turn. Each verified run adds "microseconds KiB" to WORK/SIDE.runs.

find_gnu_time() {
  local candidate
  for candidate in time gtime; do
    if GNU_TIME=$(type -P "$candidate") && [[ $("$GNU_TIME" --version 2>&1) == *GNU* ]]; then
      return
    fi
  done
  fail "GNU time is missing, and peak memory is measured with it. Install the package 'time'."
}

# describe WORK BASELINE TARGET [REPEATS]: the target is the greatest ratio that meets it.
# shellcheck disable=SC2034 # Read by report.sh.
describe() {
  CASE_WORK=$1
  CASE_BASELINE=$2
  CASE_TARGET=$3
  CASE_REPEATS=${REPEATS:-${4:-3}}
}

# timed COMMAND ...: sets MICROSECONDS and PEAK_KIB, and keeps the output for `timed_output`.
# The clock is the shell's, because GNU time's hundredths are too coarse for a sub-second run.
timed() {
  local status=0 start=${EPOCHREALTIME//[!0-9]/}
  "$GNU_TIME" --format=%M --output="$WORK/peak" "$@" </dev/null >"$WORK/stdout" 2>"$WORK/stderr" || status=$?
  MICROSECONDS=$((${EPOCHREALTIME//[!0-9]/} - start))
  if ((status != 0)); then
    cat "$WORK/stderr" "$WORK/stdout" >&2
    fail "Exit code $status from: $*"
  fi
  PEAK_KIB=$(<"$WORK/peak")
}

timed_output() {
  cat "$WORK/stdout"
}

measure_case() {
  local name=$1 repeat side sides
  progress "$name: preparing"
  rm -f "$WORK/baseline.runs" "$WORK/lockstep.runs"
  prepare
  for ((repeat = 1; repeat <= CASE_REPEATS; repeat++)); do
    sides=(baseline lockstep)
    ((repeat % 2 == 1)) || sides=(lockstep baseline)
    for side in "${sides[@]}"; do
      reset
      settle_server
      "run_$side"
      progress "$name $repeat/$CASE_REPEATS: $side took $((MICROSECONDS / 1000)) ms; verifying"
      "verify_$side"
      echo "$MICROSECONDS $PEAK_KIB" >>"$WORK/$side.runs"
    done
  done
}
