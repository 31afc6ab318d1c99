/** The {@code state} commands, which change a table's saved state by hand. */
@NullMarked
package dev.lockstep.command.state;

import org.jspecify.annotations.NullMarked;
