/** Finds the rows in which a table differs from its source. */
@NullMarked
package dev.lockstep.command.check.compare;

import org.jspecify.annotations.NullMarked;
