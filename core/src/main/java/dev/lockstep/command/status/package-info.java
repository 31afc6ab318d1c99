/** The {@code status}, {@code history} and {@code show} commands, which read no source. */
@NullMarked
package dev.lockstep.command.status;

import org.jspecify.annotations.NullMarked;
