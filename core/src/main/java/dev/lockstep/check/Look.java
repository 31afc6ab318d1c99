package dev.lockstep.check;

import dev.lockstep.merge.Differences;
import dev.lockstep.state.Tally;

/**
 * What a first look at both sides found.
 *
 * @param sourceRows those that belong in the table
 * @param passedOver source rows that do not: markers, and versions that lost to another
 * @param rejected more source rows, which a bad value keeps out
 */
record Look(
    Differences differences, long sourceRows, long passedOver, long storedRows, Tally rejected) {}
