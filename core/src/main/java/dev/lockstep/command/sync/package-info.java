/** The {@code sync} command, and {@code upsert} for Java programs. */
@NullMarked
package dev.lockstep.command.sync;

import org.jspecify.annotations.NullMarked;
