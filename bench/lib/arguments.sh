# shellcheck shell=bash
# The command line: sets ROWS, REPEATS (empty leaves it to each case) and CASES.

usage() {
  cat <<USAGE
Usage: bench/run [--rows N] [--repeats N] [case ...]

Times Lockstep beside its baselines and prints a Markdown table.

  --rows N      size of the table (default $DEFAULT_ROWS, the size that the targets are set for)
  --repeats N   timed runs of each side (default 3, and more for a sub-second case)

Cases (default: all but Spark's):
$(case_names | sed 's/^/  /')

LOCKSTEP names the executable to time (default: ./lockstep). All data goes under TMPDIR.
Exits with 1 if a run fails or its result is wrong, and with 2 on wrong usage. A missed target
is reported in the table and does not change the exit code.
USAGE
}

usage_error() {
  progress "$* See bench/run --help."
  exit 2
}

require_number() {
  local option=$1 value=$2 least=$3
  if [[ ! $value =~ ^[1-9][0-9]{0,8}$ ]] || ((value < least)); then
    usage_error "$option takes a whole number from $least to 999999999, not '$value'."
  fi
}

# shellcheck disable=SC2034 # The settings are read by the other files.
parse_arguments() {
  ROWS=$DEFAULT_ROWS
  REPEATS=
  CASES=()
  while (($# > 0)); do
    case $1 in
      -h | --help)
        usage
        exit 0
        ;;
      --rows)
        require_number "$1" "${2-}" "$FEWEST_ROWS"
        ROWS=$2
        shift
        ;;
      --repeats)
        require_number "$1" "${2-}" 1
        REPEATS=$2
        shift
        ;;
      -*) usage_error "There is no option $1." ;;
      *)
        [[ -f $(case_file "$1") ]] || usage_error "There is no case '$1'."
        CASES+=("$1")
        ;;
    esac
    shift
  done
  ((${#CASES[@]} > 0)) || mapfile -t CASES < <(usual_case_names)
}
