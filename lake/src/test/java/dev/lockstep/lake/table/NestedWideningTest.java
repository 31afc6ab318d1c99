package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake.Format;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Lists, structs and maps whose parts change in the source. */
final class NestedWideningTest {
  /** Iceberg can promote the parts of the first two columns, and has to rewrite the others. */
  @ParameterizedTest
  @EnumSource
  void partsWidenAndOldRowsKeepTheirValues(Format format, @TempDir Path dir) {
    Lake lake = new Lake(format, dir);
    sync(lake.given("select 1 id, [1] l, {'a': 1, 'in': [{'x': 1}]} s, [1] d, map {1: 1} m"))
        .succeeded();

    Pipeline promoted =
        lake.given(
            "select 2 id, [3000000000] l, {'new': 'n', 'in': [{'x': 2, 'y.z': 3}]} s, [2] d, map {2: 2} m");
    sync(promoted).counted(inserted(1)).warned("Widened", "\"l\"").warned("Widened", "\"s\"");
    sync(promoted).counted(unchanged(1));
    sync(lake.given(
            "select 3 id, [3] l, {'a': 3, 'in': [{'x': 3}]} s, [1.5] d, map {3000000000: 3} m"))
        .counted(inserted(1));

    lake.assertRows(
        "1|[1]|{'a': 1, 'in': [{'x': 1, 'y.z': None}], 'new': None}|[Decimal('1.0')]|[(1, 1)]",
        "2|[3000000000]|{'a': None, 'in': [{'x': 2, 'y.z': 3}], 'new': 'n'}|[Decimal('2.0')]|[(2, 2)]",
        "3|[3]|{'a': 3, 'in': [{'x': 3, 'y.z': None}], 'new': None}|[Decimal('1.5')]|[(3000000000, 3)]");
  }
}
