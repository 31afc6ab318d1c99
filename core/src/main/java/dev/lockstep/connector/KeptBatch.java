package dev.lockstep.connector;

import java.util.List;

/**
 * Rows that were loaded together, from files that are still in the inbox or its archive.
 *
 * @param rows a source whose every table is just these rows. It stays open as long as the one that
 *     found them.
 * @param name that of its first file
 * @param digests the {@link SourceFile#digest} of each file that starts in this batch
 * @param isListed whether the ledger gives its place in the order, which is otherwise a guess
 */
public record KeptBatch(Source rows, String name, List<String> digests, boolean isListed) {}
