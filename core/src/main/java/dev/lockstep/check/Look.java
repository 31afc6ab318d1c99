package dev.lockstep.check;

import dev.lockstep.merge.Differences;

/**
 * What a first look at both sides found.
 *
 * @param sourceRows those that belong in the table
 * @param passedOver source rows that do not: markers, and versions that lost to another
 */
record Look(Differences differences, long sourceRows, long passedOver, long storedRows) {}
