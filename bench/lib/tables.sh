# shellcheck shell=bash
# WORK/tables, where both sides of a case keep their files: its starting state, and what a run wrote.

empty_tables() {
  rm -rf "$WORK/tables" "$WORK/saved-tables"
  mkdir "$WORK/tables"
}

save_tables() {
  mv "$WORK/tables" "$WORK/saved-tables"
  flush "$WORK/saved-tables"
}

# At the same path, because Iceberg's paths are absolute. Copies rather than links, because
# catalogs and state files change in place.
restore_tables() {
  rm -rf "$WORK/tables"
  cp -a "$WORK/saved-tables" "$WORK/tables"
  flush "$WORK/tables"
  list_files "$WORK/tables" >"$WORK/restored-files"
}

# Puts a folder's files on disk, so that a timed run does not pay for it.
flush() {
  find "$1" -type f -exec sync {} +
}

# Prints each file's size and identity once, whatever names and hard links it has.
list_files() {
  find "$1" -type f -printf '%s %i %T@\n' | sort -u
}

sum_sizes() {
  awk '{ bytes += $1 } END { printf "%.0f\n", bytes }'
}

saved_bytes() {
  list_files "$WORK/saved-tables" | sum_sizes
}

# The size of the files that are new or changed since `restore_tables`.
bytes_written() {
  list_files "$WORK/tables" | comm -13 "$WORK/restored-files" - | sum_sizes
}
