package dev.lockstep.testing.simulation;

import dev.lockstep.testing.contract.ReferenceModel;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table as an independent reader finds it. Rows are sorted, and spelled as the model spells them.
 *
 * @param closed the rows that {@code scd2} has closed
 */
record Seen(List<String> rows, List<String> closed, @Nullable String cursor) {
  static Seen of(ReferenceModel model, ReferenceModel.Setup setup) {
    return new Seen(
        Stream.of(model.currentRows()).sorted().toList(),
        setup == ReferenceModel.Setup.SCD2
            ? Stream.of(model.supersededRows()).sorted().toList()
            : List.of(),
        Objects.toString(model.cursor(), null));
  }
}
