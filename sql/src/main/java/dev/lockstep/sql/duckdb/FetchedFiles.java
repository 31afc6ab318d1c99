package dev.lockstep.sql.duckdb;

/**
 * Local files that exist only while a statement needs them, such as downloads of remote files.
 * Implementations must be thread-safe.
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

  /** Fetches the files that a statement refers to, and keeps them until the hold is closed. */
  Hold holdFor(String statement);

  /** Replaces the local paths in a message with the files' original locations. */
  String withOrigins(String message);
}
