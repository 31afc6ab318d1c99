package dev.lockstep.command.check.compare;

import dev.lockstep.merge.Differences;
import dev.lockstep.state.DifferenceCounts;

/**
 * What a first look at both sides found.
 *
 * @param sourceRows those that belong in the table
 * @param supersededRows source rows that do not: markers, and versions that lost to another
 * @param rejected more source rows, which a bad value keeps out
 */
public record FirstPass(
    Differences differences,
    long sourceRows,
    long supersededRows,
    long storedRows,
    DifferenceCounts rejected) {}
