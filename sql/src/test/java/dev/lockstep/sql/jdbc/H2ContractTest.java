package dev.lockstep.sql.jdbc;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** A driver on the class path, and a database whose text ignores case. */
final class H2ContractTest extends SourceContract {
  private static final String PASSWORD = "hush hush";

  private final String url =
      "jdbc:h2:mem:"
          + UUID.randomUUID()
          + ";IGNORECASE=TRUE;DB_CLOSE_DELAY=-1;USER=reader;PASSWORD="
          + PASSWORD;

  @Override
  protected String url() {
    return url;
  }

  @Override
  protected Connection connect() throws SQLException {
    return DriverManager.getConnection(url);
  }

  @Override
  protected String timestamp() {
    return "timestamp";
  }

  @Test
  void standardTypesArriveExactly() {
    assertArrives(
        """
        boolean | true | BOOLEAN | true
        tinyint | -128 | SMALLINT | -128
        bigint | 9223372036854775807 | BIGINT | 9223372036854775807
        numeric(38,10) | 0.0000000001 | DECIMAL(38,10) | 0.0000000001
        numeric(50,1) | 1e48 | VARCHAR | 1000000000000000000000000000000000000000000000000.0
        decfloat | 1.25e-3 | VARCHAR | 0.00125
        real | 0.1 | FLOAT | 0.1
        float(10) | 0.1 | DOUBLE | 0.10000000149011612
        double precision | 'NaN' | DOUBLE | nan
        clob | '日本😀' | VARCHAR | 日本😀
        blob | X'00ff' | BLOB | \\x00\\xFF
        enum('a', 'b') | 'b' | VARCHAR | b
        uuid | '6F9619FF-8B86-D011-B42D-00C04FC964FF' | UUID | 6f9619ff-8b86-d011-b42d-00c04fc964ff
        json | JSON '[9007199254740993]' | JSON | [9007199254740993]
        date | '1582-10-10' | DATE | 1582-10-10
        time(6) | '23:59:59.999999' | TIME | 23:59:59.999999
        timestamp | '2026-03-29 02:30:00' | TIMESTAMP | 2026-03-29 02:30:00
        timestamp with time zone | '2026-03-29 02:30:00+05:30' | TIMESTAMP WITH TIME ZONE | 2026-03-28 21:00:00+00
        """
            .lines()
            .toList());
  }

  @Test
  void whatCannotBeExactIsRefusedByName() {
    execute(
        "create table odd (id int primary key, tags int array, half varchar, ratio real)",
        "insert into odd values (1, array[1], 'a', 0.7), (2, null, char(55357), 1)");
    Pipeline odd = pipeline("odd");

    sync(odd).failed("\"TAGS\"", "cannot be read exactly", "exclude_columns");
    sync(odd.option("exclude_columns", "tags")).failed("\"HALF\"", "not valid Unicode", "ID=2");
    sync(odd.option("cursor", "ratio")).failed("\"RATIO\"", "an exact number");
    sync(odd.option("exclude_columns", "tags", "half")).counted(inserted(2));
  }

  @Test
  void passwordIsInNoOutputOrState() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    String denied =
        sync(orders.from(url + "x"))
            .failed("jdbc:h2", "Check the user and the password")
            .result()
            .error();
    String echoed = sync(orders.from(url + ";\\")).failed("jdbc:h2").result().error();

    assertThat(
            List.of(
                denied,
                echoed,
                orders.init(),
                destination.states().toString(),
                destination.rows("select * from _lockstep_runs").toString()))
        .noneMatch(text -> text.contains("hush"));
    assertThat(orders.init()).contains(";PASSWORD=${SOURCE_PASSWORD:-}\"");
  }

  @Test
  void anotherDatabaseIsRefusedButNotANewPassword() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    execute("set password 'new'");

    sync(orders.from(url.replace(PASSWORD, "new"))).succeeded();
    sync(orders.from("jdbc:h2:mem:other")).failed("different source");
  }
}
