/** Syncs tables again and again, for {@code sync --every}. */
@NullMarked
package dev.lockstep.command.loop;

import org.jspecify.annotations.NullMarked;
