/** Parquet, CSV, JSON and xlsx files as a source, read by embedded DuckDB. */
@NullMarked
package dev.lockstep.lake.files;

import org.jspecify.annotations.NullMarked;
