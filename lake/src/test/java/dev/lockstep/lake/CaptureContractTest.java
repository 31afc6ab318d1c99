package dev.lockstep.lake;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.CaptureContract;
import dev.lockstep.testing.contract.Share;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;

/** Change capture from each source that has a log, into each destination. */
final class CaptureContractTest {
  private abstract static class Pair extends CaptureContract {
    private final String source;
    private final String destination;

    Pair(String source, String destination) {
      this.source = source;
      this.destination = destination;
    }

    @Override
    protected TestDatabase newSource(Path folder) {
      return TestDatabase.of(source, folder);
    }

    @Override
    protected TestDatabase newDestination(Path folder) {
      return TestDatabase.of(destination, folder);
    }
  }

  @Nested
  @Share(part = 1, of = 14)
  final class PostgresToPostgres extends Pair {
    PostgresToPostgres() {
      super("postgresql", "postgresql");
    }
  }

  @Nested
  @Share(part = 2, of = 14)
  final class PostgresToMariaDb extends Pair {
    PostgresToMariaDb() {
      super("postgresql", "mariadb");
    }
  }

  @Nested
  @Share(part = 3, of = 14)
  final class PostgresToSqlite extends Pair {
    PostgresToSqlite() {
      super("postgresql", "sqlite");
    }
  }

  @Nested
  @Share(part = 4, of = 14)
  final class PostgresToDuckDb extends Pair {
    PostgresToDuckDb() {
      super("postgresql", "duckdb");
    }
  }

  @Nested
  @Share(part = 5, of = 14)
  final class PostgresToIceberg extends Pair {
    PostgresToIceberg() {
      super("postgresql", "iceberg");
    }
  }

  @Nested
  @Share(part = 6, of = 14)
  final class PostgresToDelta extends Pair {
    PostgresToDelta() {
      super("postgresql", "delta");
    }
  }

  @Nested
  @Share(part = 7, of = 14)
  final class PostgresToParquet extends Pair {
    PostgresToParquet() {
      super("postgresql", "parquet");
    }
  }

  @Nested
  @Share(part = 8, of = 14, rotatesAll = true)
  final class MariaDbToPostgres extends Pair {
    MariaDbToPostgres() {
      super("mariadb", "postgresql");
    }
  }

  @Nested
  @Share(part = 9, of = 14)
  final class MariaDbToMariaDb extends Pair {
    MariaDbToMariaDb() {
      super("mariadb", "mariadb");
    }
  }

  @Nested
  @Share(part = 10, of = 14, rotatesAll = true)
  final class MariaDbToSqlite extends Pair {
    MariaDbToSqlite() {
      super("mariadb", "sqlite");
    }
  }

  @Nested
  @Share(part = 11, of = 14, rotatesAll = true)
  final class MariaDbToDuckDb extends Pair {
    MariaDbToDuckDb() {
      super("mariadb", "duckdb");
    }
  }

  @Nested
  @Share(part = 12, of = 14, rotatesAll = true)
  final class MariaDbToIceberg extends Pair {
    MariaDbToIceberg() {
      super("mariadb", "iceberg");
    }
  }

  @Nested
  @Share(part = 13, of = 14, rotatesAll = true)
  final class MariaDbToDelta extends Pair {
    MariaDbToDelta() {
      super("mariadb", "delta");
    }
  }

  @Nested
  @Share(part = 14, of = 14, rotatesAll = true)
  final class MariaDbToParquet extends Pair {
    MariaDbToParquet() {
      super("mariadb", "parquet");
    }
  }
}
