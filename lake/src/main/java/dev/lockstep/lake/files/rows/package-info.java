/**
 * What the CSV, JSON and xlsx readers share: rows of cells, decoding, and header and totals
 * detection.
 */
@NullMarked
package dev.lockstep.lake.files.rows;

import org.jspecify.annotations.NullMarked;
