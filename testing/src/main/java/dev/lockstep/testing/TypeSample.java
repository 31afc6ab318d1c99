package dev.lockstep.testing;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A type that PostgreSQL and DuckDB both have, with values of it.
 *
 * @param limits its edge cases, as PostgreSQL spells them in quotes
 * @param random any other value
 */
public record TypeSample(String type, List<String> limits, Function<Random, Object> random) {
  private static final String NINES = "9".repeat(28) + "." + "9".repeat(10);

  public static final List<TypeSample> ALL =
      List.of(
          of("boolean", Random::nextBoolean, "true", "false"),
          of("smallint", r -> (short) r.nextInt(), "-32768", "32767"),
          of("integer", Random::nextInt, "-2147483648", "2147483647"),
          of("bigint", Random::nextLong, "-9223372036854775808", "9223372036854775807"),
          of(
              "numeric(38,10)",
              r -> decimal(r, 126, 10),
              NINES,
              "-" + NINES,
              "0.0000000001",
              "0",
              "10000"),
          of(
              "numeric(18,18)",
              r -> decimal(r, 59, 18),
              "0.999999999999999999",
              "-0.000000000000000001",
              "0"),
          of("numeric(18,0)", r -> decimal(r, 59, 0), "999999999999999999", "-100000000"),
          of(
              "numeric(15,4)",
              r -> decimal(r, 49, 4),
              "99999999999.9999",
              "-99999999999.9999",
              "0.0001"),
          of("numeric(4,1)", r -> decimal(r, 13, 1), "999.9", "-0.1"),
          of(
              "real",
              r -> Float.intBitsToFloat(r.nextInt()),
              "NaN",
              "Infinity",
              "-Infinity",
              "-0.0",
              "3.4028235e38",
              "1e-45",
              "0.1"),
          of(
              "double precision",
              r -> Double.longBitsToDouble(r.nextLong()),
              "NaN",
              "Infinity",
              "-Infinity",
              "-0.0",
              "1.7976931348623157e308",
              "5e-324"),
          of(
              "text",
              r -> Character.toString(r.nextInt(1, 0xD800)).repeat(r.nextInt(20)),
              "",
              " ",
              "NULL",
              "\\N",
              "a\tb\r\n'\"",
              "Año 😀"),
          of(
              "date",
              TypeSample::day,
              "infinity",
              "-infinity",
              "0044-03-15 BC",
              "0001-01-01",
              "1582-10-10",
              "12345-01-01"),
          of("time", TypeSample::time, "00:00:00", "23:59:59.999999", "24:00:00"),
          of(
              "timestamp",
              r -> day(r) + " " + time(r),
              "infinity",
              "-infinity",
              "0044-03-15 BC",
              "2026-03-29 02:30:00",
              "1969-12-31 23:59:59.999999",
              "294246-12-31 00:00:00"),
          of(
              "timestamptz",
              r -> day(r) + " " + time(r) + "-03",
              "infinity",
              "-infinity",
              "0044-03-15 BC",
              "2026-10-25 02:30:00+02",
              "2026-10-25 02:30:00+01",
              "1500-01-01 00:00:00+05:45"),
          of(
              "interval",
              r ->
                  r.nextInt(-999, 999)
                      + " months "
                      + r.nextInt(-999, 999)
                      + " days "
                      + r.nextInt()
                      + " microseconds",
              "-1 month",
              "-30 days",
              "-720 hours",
              "-1 microsecond",
              "-14 months 3 days",
              "0 days"),
          of(
              "uuid",
              r -> new UUID(r.nextLong(), r.nextLong()),
              "00000000-0000-0000-0000-000000000000",
              "ffffffff-ffff-ffff-ffff-ffffffffffff"),
          of(
              "bytea",
              r -> "\\x" + HexFormat.of().toHexDigits(r.nextLong()),
              "",
              "\\x00",
              "\\x5c27ff00"),
          of(
              "json",
              r -> "[" + r.nextLong() + "]",
              "{\"id\": 9007199254740993}",
              "null",
              "{\"b\":1.10, \"a\":\"ñ\"}"),
          of(
              "text[]",
              r -> "array['" + r.nextInt() + "']",
              "array['a', null, 'NULL', '']",
              "array['{,}', '\"', '\\', ' b ']",
              "array[]"),
          of(
              "bigint[]",
              r -> "array[" + r.nextLong() + "]",
              "array[9007199254740993, null]",
              "array[]"),
          of(
              "double precision[]",
              r -> "array['" + r.nextGaussian() + "']",
              "array['NaN', '-Infinity', null, '0.1']"));

  private static TypeSample of(String type, Function<Random, Object> random, String... limits) {
    return new TypeSample(type, List.of(limits), random);
  }

  /**
   * Makes a table with a column for each sample. Shifting gives each row the values of the next.
   */
  public static void fill(
      TestDatabase database,
      String table,
      List<TypeSample> samples,
      int count,
      int shift,
      UnaryOperator<String> edit) {
    Random random = new Random(20260519);
    StringJoiner rows = new StringJoiner(", ");
    for (int row = 0; row < count; row++) {
      StringJoiner values =
          new StringJoiner(", ", "(" + Math.floorMod(row - shift, count) + ", ", ")");
      for (TypeSample sample : samples) {
        values.add(edit.apply(sample.value(row, random, database)));
      }
      rows.add(values.toString());
    }
    String columns =
        samples.stream()
            .map(sample -> "\"%1$s\" %1$s".formatted(sample.type()))
            .collect(joining(", "));
    database.execute(
        "drop table if exists " + table,
        "create table %s (id integer, %s)".formatted(table, columns),
        "insert into %s values %s".formatted(table, rows));
  }

  /** SQL for a row's value: NULL in the first, then the limits, then random ones. */
  public String value(int row, Random seeded, TestDatabase database) {
    if (row == 0) {
      return "cast(null as " + type + ")";
    }
    String text = row <= limits.size() ? limits.get(row - 1) : random.apply(seeded).toString();
    if (!(database instanceof PostgresDatabase)) {
      if (text.startsWith("\\x") && type.equals("bytea")) {
        return "unhex('" + text.substring(2) + "')";
      }
      text = text.replace(" BC", " (BC)");
    }
    String literal = type.endsWith("[]") ? text : "'" + text.replace("'", "''") + "'";
    return "cast(" + literal + " as " + type + ")";
  }

  private static String decimal(Random random, int bits, int scale) {
    BigDecimal value = new BigDecimal(new BigInteger(random.nextInt(bits + 1), random), scale);
    return (random.nextBoolean() ? value : value.negate()).toPlainString();
  }

  private static LocalDate day(Random random) {
    return LocalDate.ofEpochDay(random.nextInt(-700_000, 2_900_000));
  }

  private static String time(Random random) {
    return LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000).toString();
  }
}
