/**
 * Iceberg tables in a SQL or REST catalog. The Iceberg library handles the metadata, and DuckDB
 * reads and writes the data files.
 */
@NullMarked
package dev.lockstep.lake.iceberg;

import org.jspecify.annotations.NullMarked;
