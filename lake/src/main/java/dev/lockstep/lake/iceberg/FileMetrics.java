package dev.lockstep.lake.iceberg;

import dev.lockstep.lake.format.Bounds;
import dev.lockstep.lake.format.LeafStats;
import dev.lockstep.lake.format.NewFile;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/** Converts a new file's statistics to Iceberg metrics, following the table's metrics modes. */
final class FileMetrics {
  private final Schema schema;
  private final MetricsConfig config;
  private final Map<Integer, Long> sizes = new HashMap<>();
  private final Map<Integer, Long> values = new HashMap<>();
  private final Map<Integer, Long> nulls = new HashMap<>();
  private final Map<Integer, Long> nans = new HashMap<>();
  private final Map<Integer, ByteBuffer> lower = new HashMap<>();
  private final Map<Integer, ByteBuffer> upper = new HashMap<>();

  private FileMetrics(Table table) {
    this.schema = table.schema();
    this.config = MetricsConfig.forTable(table);
  }

  static Metrics of(NewFile file, Table table) {
    FileMetrics metrics = new FileMetrics(table);
    file.forEachNonRepeatedLeaf((leaf, stats) -> metrics.add(leaf.field().physical().id(), stats));
    return new Metrics(
        file.rows(),
        metrics.sizes,
        metrics.values,
        metrics.nulls,
        metrics.nans,
        metrics.lower,
        metrics.upper);
  }

  private void add(int id, LeafStats stats) {
    MetricsModes.MetricsMode mode = config.columnMode(schema.findColumnName(id));
    if (mode instanceof MetricsModes.None) {
      return;
    }
    Type type = schema.findType(id);
    Bounds bounds = stats.bounds();
    sizes.put(id, stats.bytes());
    values.put(id, stats.values());
    if (stats.nulls() != null) {
      nulls.put(id, stats.nulls());
    }
    // DuckDB does not count NaNs, but writes no bounds if there is one. So bounds imply no NaN.
    if ((type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE)
        && (bounds != null || stats.isAllNull())) {
      nans.put(id, 0L);
    }
    if (bounds != null && !(mode instanceof MetricsModes.Counts)) {
      addBounds(
          id,
          type,
          bounds,
          mode instanceof MetricsModes.Truncate truncate ? truncate.length() : Integer.MAX_VALUE);
    }
  }

  private void addBounds(int id, Type type, Bounds bounds, int length) {
    String low = bounds.low();
    String high = bounds.high();
    if (type.typeId() == Type.TypeID.STRING) {
      low = UnicodeUtil.truncateStringMin(low, length);
      high = UnicodeUtil.truncateStringMax(high, length);
    } else if (type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE) {
      // Iceberg sorts -0.0 below 0.0, but DuckDB treats them as equal.
      low = low.equals("0.0") ? "-0.0" : low;
      high = high.equals("-0.0") ? "0.0" : high;
    }
    put(lower, id, type, low);
    put(upper, id, type, high);
  }

  private static void put(
      Map<Integer, ByteBuffer> bounds, int id, Type type, @Nullable String text) {
    Optional.ofNullable(text)
        .flatMap(known -> IcebergValues.bound(type, known))
        .ifPresent(value -> bounds.put(id, Conversions.toByteBuffer(type, value)));
  }
}
