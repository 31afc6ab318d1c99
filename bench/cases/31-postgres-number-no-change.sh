# shellcheck shell=bash

# shellcheck source=30-postgres-no-change.sh
source "$(case_file postgres-no-change)"

describe "the same, no change, by a numeric cursor" "the same" none 5
# shellcheck disable=SC2034 # Read by sync_to.
CASE_CURSOR=id

# Each run counts all rows below the cursor, to prove that none has appeared there.
prepare() {
  DRIVER_PATH=$(class_path postgresql)
  restore_source
  load_destination
  vacuum_database source
  save_destination
}
