/** The {@code plan} and {@code init} commands, which write nothing. */
@NullMarked
package dev.lockstep.command.plan;

import org.jspecify.annotations.NullMarked;
