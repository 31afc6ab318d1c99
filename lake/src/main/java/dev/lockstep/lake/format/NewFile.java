package dev.lockstep.lake.format;

import dev.lockstep.engine.Dialect;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * A data file that has been written but not yet committed.
 *
 * @param stats in the order of the leaves of {@link LakeSchema#written}
 * @param dialect formats its partition values as SQL literals
 */
public record NewFile(
    @Override Path path,
    @Override long rows,
    @Override long bytes,
    @Override Partition partition,
    LakeSchema schema,
    List<LeafStats> stats,
    Dialect dialect)
    implements TableFile {
  @Override
  public Optional<String> constant(Field column) {
    if (!schema.omitted().contains(column.name())) {
      return Optional.empty();
    }
    String value = partition.values().get(schema.partitionBy().indexOf(column.name()));
    return Optional.of(value == null ? "NULL" : dialect.literal(value));
  }

  @Override
  public Optional<Bounds> bounds(Field column) {
    return LeafStats.bounds(schema.written(), stats, column.name());
  }

  /**
   * Calls the action with the statistics of each user-visible leaf that is not inside a list or
   * map.
   */
  public void forEachNonRepeatedLeaf(BiConsumer<Leaf, LeafStats> action) {
    List<Leaf> leaves = Leaf.of(schema.written());
    for (int i = 0; i < leaves.size(); i++) {
      if (leaves.get(i).isNonRepeated() && !schema.hiddenFields().contains(leaves.get(i).field())) {
        action.accept(leaves.get(i), stats.get(i));
      }
    }
  }
}
