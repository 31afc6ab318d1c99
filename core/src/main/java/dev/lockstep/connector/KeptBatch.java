package dev.lockstep.connector;

import java.util.List;

/**
 * A batch that was loaded earlier, from files that are still in the inbox or its archive.
 *
 * @param rows a source that returns these rows for any table name. It stays open as long as the
 *     source that found them.
 * @param name the name of the batch's first file
 * @param digests the {@link SourceFile#digest} of each file that starts in this batch
 * @param isListed whether the ledger records the batch's place in the load order; otherwise that is
 *     a guess
 */
public record KeptBatch(Source rows, String name, List<String> digests, boolean isListed) {}
