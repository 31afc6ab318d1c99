package dev.lockstep.lake.format;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The partition that a file belongs to.
 *
 * @param spec which of the table's ways of partitioning the values follow
 * @param values as {@link Draft#partitionValues} would give them
 */
public record Partition(int spec, List<@Nullable String> values) {}
