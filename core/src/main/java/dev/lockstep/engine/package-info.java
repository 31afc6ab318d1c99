/** What Lockstep needs from an SQL engine: its dialect, its statements, and streams of rows. */
@NullMarked
package dev.lockstep.engine;

import org.jspecify.annotations.NullMarked;
