/** Loads an inbox's files again into a temporary table, for a check or a repair to compare with. */
@NullMarked
package dev.lockstep.command.check.inbox;

import org.jspecify.annotations.NullMarked;
