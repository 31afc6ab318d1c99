/** The {@code maintain} command, which compacts files and expires snapshots. */
@NullMarked
package dev.lockstep.command.maintain;

import org.jspecify.annotations.NullMarked;
