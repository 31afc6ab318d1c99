/** Finds the rows that a source has deleted, for a read that returns only new and changed rows. */
@NullMarked
package dev.lockstep.read.deletes;

import org.jspecify.annotations.NullMarked;
