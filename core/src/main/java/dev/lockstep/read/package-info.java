/**
 * Reads rows from the source, by cursor, in chunks or by key, and stages them in the destination's
 * engine.
 */
@NullMarked
package dev.lockstep.read;

import org.jspecify.annotations.NullMarked;
