package dev.lockstep.lake.format;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The partition that a file belongs to.
 *
 * @param specId the id of the partition spec that the values follow
 * @param values in the text form of {@link PendingCommit#partitionValues}
 */
public record Partition(int specId, List<@Nullable String> values) {}
