/** What the CSV, JSON and xlsx readers share: rows of cells, and decoding. */
@NullMarked
package dev.lockstep.lake.files.rows;

import org.jspecify.annotations.NullMarked;
