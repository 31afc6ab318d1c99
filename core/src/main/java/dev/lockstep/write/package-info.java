/** Writes staged rows to the destination, in one commit with the table's state. */
@NullMarked
package dev.lockstep.write;

import org.jspecify.annotations.NullMarked;
