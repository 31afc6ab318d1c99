package dev.lockstep.sql.duckdb;

/**
 * Local files that exist only while a statement needs them, as copies of remote ones do.
 * Thread-safe.
 */
public interface FetchedFiles {
  /** Keeps files in place until it is closed. */
  interface Hold extends AutoCloseable {
    Hold NONE = () -> {};

    @Override
    void close();
  }

  FetchedFiles NONE =
      new FetchedFiles() {
        @Override
        public Hold holdFor(String statement) {
          return Hold.NONE;
        }

        @Override
        public String withOrigins(String message) {
          return message;
        }
      };

  /** Brings those that a statement names. */
  Hold holdFor(String statement);

  /** A message with the names that users know the files by. */
  String withOrigins(String message);
}
