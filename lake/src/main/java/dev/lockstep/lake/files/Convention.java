package dev.lockstep.lake.files;

/** A way to read numbers or dates that other countries read differently. */
enum Convention {
  POINT,
  COMMA,
  DAY_FIRST,
  MONTH_FIRST
}
