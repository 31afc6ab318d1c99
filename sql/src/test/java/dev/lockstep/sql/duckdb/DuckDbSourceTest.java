package dev.lockstep.sql.duckdb;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncListener;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Types, names and failures that only DuckDB has, as a source. */
@ParameterizedClass
@ValueSource(strings = {"postgresql", "duckdb"})
final class DuckDbSourceTest extends TwoDatabases {
  @Parameter String to;

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return to.equals("duckdb") ? TestDatabase.duckdb(folder) : TestDatabase.postgres();
  }

  @Test
  void wideAndUnsignedIntegersAreExact() {
    Pipeline table =
        given(
            """
        '170141183460469231731687303715884105727'::hugeint a,
        '-170141183460469231731687303715884105728'::hugeint b,
        '340282366920938463463374607431768211455'::uhugeint c,
        '18446744073709551615'::ubigint d, 4294967295::uinteger e, 65535::usmallint f, 255::utinyint g
        """);

    sync(table).counted(inserted(1)).didNotWarn();

    assertEqualToSource("t");
    sync(table).counted(unchanged(1));
  }

  @Test
  void nanosecondsAreKeptOrTheCutIsSaid() {
    Pipeline table = given("'2026-05-19 14:00:00.123456789'::timestamp_ns v");

    Outcome first = sync(table).counted(inserted(1));

    if (to.equals("duckdb")) {
      assertRows("select v from t", "2026-05-19 14:00:00.123456789");
    } else {
      first.warned("\"v\"", "microseconds");
      assertRows("select v from t", "2026-05-19 14:00:00.123456");
    }
    sync(table).counted(unchanged(1));
  }

  @Test
  void doublesThatDuckDbMisprintsArriveInListsAndAsText() {
    Pipeline table = given("1 id, [pow(2, 81), -pow(2, 91), pow(2, 807)] list, pow(2, 81) word");
    destination().execute("create table t (id integer, list float8[], word text)");

    sync(table).counted(inserted(1));

    assertRows(
        "select id from t where list[1] = pow(2, 81) and list[2] = -pow(2, 91) and list[3] = pow(2, 807) and word::float8 = list[1]",
        "1");
    sync(table).counted(unchanged(1));
  }

  @Test
  void structKeepsItsValues() {
    Pipeline table = given("{'id': 9007199254740993, 'tags': ['NULL', null]} v");

    sync(table).counted(inserted(1));

    assertRows("select to_json(v) from t", "{\"id\":9007199254740993,\"tags\":[\"NULL\",null]}");
    sync(table).counted(unchanged(1));
  }

  @Test
  void nulCharacterIsKeptOrRefusedByName() {
    Pipeline table = given("'a' || chr(0) || 'b' note");

    if (to.equals("duckdb")) {
      sync(table).counted(inserted(1));
      assertRows("select hex(note) from t", "610062");
    } else {
      sync(table).failed("\"note\"", "NUL");
      assertTables();
    }
  }

  @Test
  void namesThatShareTheirFirst63BytesAreKeptApartOrRefused() {
    String start = "ñ".repeat(32);
    Pipeline table = given("1 as %1$s_net, 2 as %1$s_gross".formatted(start));

    if (to.equals("duckdb")) {
      sync(table).counted(inserted(1));
      assertEqualToSource("t");
    } else {
      sync(table).failed(start + "_net", start + "_gross", "collide");
      assertTables();
    }
  }

  /** The driver ends a stream that failed just as it ends a complete one. */
  @Test
  void queryThatFailsAfterMillionsOfRowsChangesNothing() {
    Pipeline table =
        given("-1::bigint n").option("strategy", "replace").option("allow_shrink", "true");
    sync(table).counted(inserted(1));

    AtomicLong streamed = new AtomicLong();
    SyncListener counter =
        new SyncListener() {
          @Override
          public void progress(String name, String step, long rows, long expectedRows) {
            streamed.accumulateAndGet(rows, Math::max);
          }
        };

    sync(table
            .listener(counter)
            .option(
                "query",
                "select case when range < 2000000 then range else error('torn page') end as n from range(2100000)"))
        .failed("torn page");

    if (to.equals("postgresql")) {
      assertThat(streamed).as("rows streamed before the failure").hasValueGreaterThan(1_000_000);
    }
    assertRows("select count(*), min(n) from t", "1|-1");
  }

  private Pipeline given(String values) {
    source().execute("create table t as select " + values);
    return pipeline("t");
  }
}
