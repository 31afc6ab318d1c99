package dev.lockstep.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark's texts against DuckDB's own. */
final class ValueTextTest {
  @TempDir Path folder;

  private void assertSpelledAlike(
      List<?> values, DataType type, Function<Object, String> inDuckDb) {
    String rows =
        IntStream.range(0, values.size())
            .mapToObj(i -> "(" + i + ", " + inDuckDb.apply(values.get(i)) + ")")
            .collect(joining(", "));
    List<String> expected =
        TestDatabase.duckdb(folder).rows("select v from (values " + rows + ") t(i, v) order by i");
    assertThat(expected).hasSameSizeAs(values);
    for (int i = 0; i < values.size(); i++) {
      assertThat(ValueText.of(values.get(i), type)).isEqualTo(expected.get(i));
    }
  }

  @Test
  void floats() {
    Random random = new Random(6);
    List<Double> doubles =
        new ArrayList<>(
            List.of(
                0.0,
                -0.0,
                1e15,
                1e16,
                1e-4,
                1e-5,
                Double.parseDouble("2e23"),
                100.0,
                Double.MIN_VALUE,
                Double.MAX_VALUE,
                Double.NaN,
                Double.NEGATIVE_INFINITY));
    random
        .longs(3000)
        .mapToDouble(Double::longBitsToDouble)
        .filter(Double::isFinite)
        .forEach(doubles::add);
    random.doubles(3000).map(part -> Math.round(part * 1e9) / 100.0).forEach(doubles::add);
    assertSpelledAlike(doubles, DataTypes.DoubleType, value -> "'" + value + "'::double");
    assertSpelledAlike(
        Stream.concat(
                doubles.stream().map(Double::floatValue),
                random.ints(5000).mapToObj(Float::intBitsToFloat).filter(Float::isFinite))
            .toList(),
        DataTypes.FloatType,
        value -> "'" + ((Float) value).doubleValue() + "'::float");
  }

  @Test
  void decimals() {
    List<Decimal> values = Stream.of("0.00", "-0.05", "0.50").map(Decimal::apply).toList();
    assertSpelledAlike(
        values, DataTypes.createDecimalType(2, 2), value -> "'" + value + "'::decimal(2,2)");
    assertSpelledAlike(
        values, DataTypes.createDecimalType(30, 9), value -> "'" + value + "'::decimal(30,9)");
  }

  @Test
  void timesAndBytesAndTheirWayBack() {
    List<Long> micros =
        List.of(0L, -1L, 1_500_000L, -63_600_000_000_000_000L, 400_000_000_000_000_000L);
    assertSpelledAlike(
        micros, DataTypes.TimestampNTZType, value -> "make_timestamp(" + value + ")");
    assertSpelledAlike(micros, DataTypes.TimestampType, value -> "make_timestamptz(" + value + ")");
    assertSpelledAlike(
        List.of(0, -719_162, -719_163, -735_000, 4_000_000),
        DataTypes.DateType,
        value -> "date '1970-01-01' + " + value);
    byte[] bytes = new byte[256];
    IntStream.range(0, 256).forEach(i -> bytes[i] = (byte) i);
    assertSpelledAlike(
        List.of(bytes),
        DataTypes.BinaryType,
        value -> "unhex('" + HexFormat.of().formatHex(bytes) + "')");

    Map.<Object, DataType>of(
            bytes,
            DataTypes.BinaryType,
            -735_000,
            DataTypes.DateType,
            Integer.MAX_VALUE,
            DataTypes.DateType,
            -Long.MAX_VALUE,
            DataTypes.TimestampNTZType,
            micros.get(3),
            DataTypes.TimestampType)
        .forEach(
            (value, type) ->
                assertThat(ValueText.parse(ValueText.of(value, type), type)).isEqualTo(value));
  }

  @Test
  void nestedValues() {
    List<String> texts =
        new ArrayList<>(
            List.of("", "null", "NULL", " a", "a ", "a b", "a\tb", "\n", "it's \\", "ñ"));
    IntStream.rangeClosed(' ', '~').forEach(sign -> texts.add("a" + (char) sign + "b"));
    StructType type =
        new StructType()
            .add("it's", DataTypes.createArrayType(DataTypes.StringType))
            .add("m", DataTypes.createMapType(DataTypes.StringType, DataTypes.TimestampNTZType));
    Map<Object, String> rows = new LinkedHashMap<>();
    for (String text : texts) {
      Object own = UTF8String.fromString(text);
      rows.put(
          new GenericInternalRow(
              new Object[] {
                new GenericArrayData(new Object[] {own, null}),
                new ArrayBasedMapData(
                    new GenericArrayData(new Object[] {own}),
                    new GenericArrayData(new Object[] {0L}))
              }),
          "{'it''s': ['%1$s', null], 'm': map {'%1$s': timestamp '1970-01-01'}}"
              .formatted(text.replace("'", "''")));
    }
    assertSpelledAlike(List.copyOf(rows.keySet()), type, rows::get);
  }
}
