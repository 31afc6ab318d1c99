/** The {@code check} and {@code repair} commands. */
@NullMarked
package dev.lockstep.command.check;

import org.jspecify.annotations.NullMarked;
