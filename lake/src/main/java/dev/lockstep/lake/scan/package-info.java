/** Reads a table's data files as one relation, across schema changes and without deleted rows. */
@NullMarked
package dev.lockstep.lake.scan;

import org.jspecify.annotations.NullMarked;
