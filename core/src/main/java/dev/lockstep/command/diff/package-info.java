/** Compares any two tables that can be read, and writes to neither. */
@NullMarked
package dev.lockstep.command.diff;

import org.jspecify.annotations.NullMarked;
