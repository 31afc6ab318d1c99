/** A table of any format as a source and a destination: its lock, its state and its commits. */
@NullMarked
package dev.lockstep.lake.table;

import org.jspecify.annotations.NullMarked;
