package dev.lockstep.command.check.compare;

import dev.lockstep.merge.Differences;
import dev.lockstep.state.DifferenceCounts;

/**
 * The result of the first comparison of a table with its source, before differences are confirmed.
 *
 * @param sourceRows the source rows that belong in the table
 * @param supersededRows the source rows that do not: delete markers and superseded versions
 * @param rejected further source rows, which were rejected for a bad value
 */
public record FirstPass(
    Differences differences,
    long sourceRows,
    long supersededRows,
    long storedRows,
    DifferenceCounts rejected) {}
