/** DuckDB as a source, a destination, and the embedded engine that reads files. */
@NullMarked
package dev.lockstep.sql.duckdb;

import org.jspecify.annotations.NullMarked;
