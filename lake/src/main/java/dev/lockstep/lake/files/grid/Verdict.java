package dev.lockstep.lake.files.grid;

/** What one of a file's last rows turns out to be. */
enum Verdict {
  DATA,
  /** A row of data that is called "Total", but holds no sum. */
  DATA_CALLED_TOTAL,
  /** It may be data, or part of a footer. */
  UNCLEAR,
  FOOTER,
  /** It is the sum of the rows only if similar rows above it are left out as subtotals. */
  TOTALS_WITH_SUBTOTALS
}
