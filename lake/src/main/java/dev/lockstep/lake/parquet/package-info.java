/** Folders of plain Parquet files, which change by a swap of the whole folder. */
@NullMarked
package dev.lockstep.lake.parquet;

import org.jspecify.annotations.NullMarked;
