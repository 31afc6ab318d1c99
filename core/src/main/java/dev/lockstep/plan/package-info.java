/**
 * Decides what a run will do before any row is read: it checks the destination's state, maps the
 * columns, and chooses the read mode.
 */
@NullMarked
package dev.lockstep.plan;

import org.jspecify.annotations.NullMarked;
