/** Narrows down where two sets of rows differ, by comparing sums that each side computes itself. */
@NullMarked
package dev.lockstep.read.buckets;

import org.jspecify.annotations.NullMarked;
