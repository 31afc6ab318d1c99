/** Compares a table with its source, and mends what differs. */
@NullMarked
package dev.lockstep.check;

import org.jspecify.annotations.NullMarked;
