/** Iceberg tables in a SQL catalog. The library keeps the metadata, and DuckDB the data files. */
@NullMarked
package dev.lockstep.lake.iceberg;

import org.jspecify.annotations.NullMarked;
