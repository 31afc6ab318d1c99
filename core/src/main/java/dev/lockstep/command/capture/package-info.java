/** The {@code capture setup} and {@code capture drop} commands. */
@NullMarked
package dev.lockstep.command.capture;

import org.jspecify.annotations.NullMarked;
