/** Reads delimited text, with DuckDB if a file is clean and with Commons CSV otherwise. */
@NullMarked
package dev.lockstep.lake.files.csv;

import org.jspecify.annotations.NullMarked;
