# shellcheck shell=bash
# Progress and errors go to stderr, which leaves stdout to the report.

progress() {
  printf 'bench: %s\n' "$*" >&2
}

fail() {
  progress "$@"
  exit 1
}
