/**
 * The merge rules, written once for all destinations as set-based SQL over staged rows. Nothing
 * here writes to a user's table.
 */
@NullMarked
package dev.lockstep.merge;

import org.jspecify.annotations.NullMarked;
