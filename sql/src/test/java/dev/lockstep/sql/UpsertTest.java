package dev.lockstep.sql;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.Lockstep;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpsertTest {
  private record Product(String product_id, String category, BigDecimal cost) {}

  private enum Size {
    SMALL
  }

  @SuppressWarnings("ArrayRecordComponent") // Bytes are one of the types to carry.
  private record Everything(
      int id,
      boolean flag,
      Long big,
      double ratio,
      BigDecimal money,
      Size size,
      byte[] bytes,
      LocalDate day,
      LocalTime clock,
      LocalDateTime local,
      Instant instant,
      UUID uuid) {}

  @TempDir Path folder;
  private TestDatabase database;
  private Lockstep lockstep;

  private Lockstep.Table table(String engine, String name) {
    database = engine.equals("duckdb") ? TestDatabase.duckdb(folder) : TestDatabase.postgres();
    lockstep = Lockstep.to(database.url());
    return lockstep.table(name);
  }

  private List<String> rows(String sql) {
    lockstep.close();
    return database.rows(sql);
  }

  @AfterEach
  void close() {
    if (database != null) {
      lockstep.close();
      database.close();
    }
  }

  private static List<Product> products(String category, String cost) {
    return List.of(
        new Product("P001", "kitchen", new BigDecimal("34.90")),
        new Product("P002", category, new BigDecimal(cost)),
        new Product("P003", "kitchen", new BigDecimal("7.25")),
        new Product("P004", null, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"duckdb", "postgresql"})
  void onlyTheRecordThatDiffersIsWritten(String engine) {
    Lockstep.Table table = table(engine, "dim_product");
    Outcome.of(table.key("product_id").upsert(products("kitchen", "22.50"))).counted(inserted(4));

    Outcome.of(table.upsert(products("tea", "24.125"))).counted(updated(1), unchanged(3));
    Outcome.of(table.upsert(products("tea", "24.125").subList(0, 1)))
        .counted(unchanged(1))
        .didNotWarn();
    Outcome.of(table.upsert(List.of())).counted();

    assertThat(rows("select * from dim_product"))
        .containsExactlyInAnyOrder(
            "P001|kitchen|34.900", "P002|tea|24.125", "P003|kitchen|7.250", "P004|NULL|NULL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"duckdb", "postgresql"})
  void everyJavaTypeArrivesAndACutIsTold(String engine) {
    Everything row =
        new Everything(
            1,
            true,
            Long.MIN_VALUE,
            0.1,
            new BigDecimal("-12345678901234567890.5"),
            Size.SMALL,
            new byte[] {0, -1},
            LocalDate.of(1500, 2, 28),
            LocalTime.of(23, 59, 59),
            LocalDateTime.of(2026, 3, 29, 2, 30),
            Instant.parse("1969-12-31T23:59:59.123456789Z"),
            new UUID(1, 2));

    Outcome.of(table(engine, "things").key("id").upsert(List.of(row)))
        .warned("instant", "microseconds");

    assertThat(
            rows(
                """
                select flag, big, ratio, money, size, md5(bytes), cast(day as varchar), cast(clock as varchar),
                  cast(local as varchar), cast(instant as varchar), cast(uuid as varchar) from things"""))
        .containsExactly(
            "true|-9223372036854775808|0.1|-12345678901234567890.5|SMALL|d07d34efac6328007ad67c7e0a985e00|1500-02-28|23:59:59"
                + "|2026-03-29 02:30:00|1969-12-31 23:59:59.123456+00|00000000-0000-0001-0000-000000000002");
  }

  @ParameterizedTest
  @ValueSource(strings = {"duckdb", "postgresql"})
  void mapsObeyVersionsAndMarkers(String engine) {
    Lockstep.Table table =
        table(engine, "events")
            .key("id")
            .option("version", "v")
            .option("delete_when", "op = 'D'")
            .option("exclude_columns", "op");
    table.upsert(List.of(Map.of("id", 1, "v", 2, "op", "U"), Map.of("id", 2L, "v", 1, "op", "U")));

    Outcome.of(
            table.upsert(
                List.of(Map.of("id", 1, "v", 1, "op", "D"), Map.of("id", 2, "v", 2, "op", "D"))))
        .counted(skipped(2), deleted(1));

    table.option("delete_when").upsert(List.of(Map.of("id", 1, "v", 2, "op", "U")));
    Outcome.of(table.option("key").upsert(List.of(Map.of("id", 2, "v", 1, "op", "U"))))
        .counted(skipped(1));
    assertThat(rows("select id, v from events")).containsExactly("1|2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"duckdb", "postgresql"})
  void aResultSetIsStreamed(String engine) throws SQLException {
    Lockstep.Table table = table(engine, "numbers").key("n");
    try (TestDatabase source = TestDatabase.postgres();
        Connection connection = source.connect();
        Statement statement = connection.createStatement();
        ResultSet result =
            statement.executeQuery(
                """
                select n, (n / 4.0)::numeric(9, 2) as quarter, nullif(n % 2, 0)::text as odd,
                  timestamptz '2026-01-01 00:00+02' as at from generate_series(1, 5000) as n""")) {
      Outcome.of(table.upsert(result)).counted(inserted(5000));
    }

    assertThat(rows("select sum(quarter), count(odd), cast(max(\"at\") as varchar) from numbers"))
        .containsExactly("3125625.00|2500|2025-12-31 22:00:00+00");
  }

  @Test
  void rowsThatMakeNoTableAreRefusedAndNothingIsWritten() {
    Lockstep.Table table = table("duckdb", "things");
    Lockstep.Table keyed = table.key("id");
    Iterator<Map<String, Integer>> once = List.of(Map.of("id", 1)).iterator();

    assertThatThrownBy(() -> table.upsert(List.of(Map.of("id", 1))))
        .hasMessageContainingAll("things", "needs a key");
    assertThatThrownBy(() -> keyed.upsert(List.of(Map.of("id", 1), Map.of("id", 1))))
        .hasMessageContaining("id=1 (2 rows)");
    assertThatThrownBy(() -> keyed.upsert(List.of(Map.of("id", 1, "a", 1), Map.of("id", 2))))
        .hasMessageContaining("Row 2");
    assertThatThrownBy(() -> keyed.upsert(List.of(Map.of("id", 1), Map.of("id", "2"))))
        .hasMessageContaining("\"id\" holds both");
    assertThatThrownBy(() -> keyed.upsert(List.of(Map.of("id", 1, "a", List.of()))))
        .hasMessageContaining("no column type");
    assertThatThrownBy(() -> keyed.upsert(List.of(Map.of("id", 1, "a", "\uD800"))))
        .hasMessageContaining("\"a\" holds");
    assertThatThrownBy(() -> keyed.upsert((Iterable<Map<String, Integer>>) () -> once))
        .hasMessageContaining("second time");

    assertThat(rows("select count(*) from information_schema.tables where table_name = 'things'"))
        .containsExactly("0");
  }
}
