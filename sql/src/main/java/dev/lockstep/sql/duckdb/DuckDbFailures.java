package dev.lockstep.sql.duckdb;

import static dev.lockstep.LockstepException.Kind.FAILED;
import static dev.lockstep.LockstepException.Kind.REFUSED;
import static dev.lockstep.LockstepException.Kind.TRANSIENT;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.Failures;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Sorts DuckDB's failures, which have no SQLSTATE, by their words. */
final class DuckDbFailures {
  /** What the driver puts before the real error, and the statement or settings that follow it. */
  private static final Pattern NOISE =
      Pattern.compile(
          "(?s)^.*closed pending query result\\s*Error: |^Query failed: "
              + "|\\s*(LINE \\d+:|Possible (fixes|[sS]olutions?)|\\n\\s*file = ).*");

  private static final Pattern DAMAGED_FILE =
      Pattern.compile(
          "No magic bytes|too small to be a Parquet file|TProtocolException|Footer length error|(?i)decompression fail");

  private static final Pattern UNWRITABLE =
      Pattern.compile(
          "Could not (write|truncate|fsync) file|No space left on device|Disk quota exceeded|failed to offload data block");

  private DuckDbFailures() {}

  static boolean isFileInUse(SQLException failure) {
    String words = String.valueOf(failure.getMessage());
    return words.contains("Could not set lock on file")
        || words.contains("with a different configuration than existing connections");
  }

  /** At a commit it comes in the guise of a transaction's error. */
  static boolean isOutOfMemory(SQLException failure) {
    String words = String.valueOf(failure.getMessage());
    return Stream.of(
            "Out of Memory Error",
            "failed to pin block",
            "could not allocate block",
            "failed to allocate data")
        .anyMatch(words::contains);
  }

  static LockstepException translate(Object database, SQLException failure) {
    String words = NOISE.matcher(String.valueOf(failure.getMessage())).replaceAll("");
    String sort = words.contains(" Error") ? words.substring(0, words.indexOf(" Error")) : "";
    if (words.contains("CSV Error") || words.contains("CSV Parser")) {
      String nextStep =
          "Every line needs the header's fields, closed quotes and the same line ending.";
      return Failures.of(REFUSED, fileOf(failure, database), words, nextStep, failure);
    }
    // At a commit these too come as a transaction's error, and no row is to blame.
    if (UNWRITABLE.matcher(words).find()) {
      return Failures.of(
          FAILED,
          database,
          words,
          "Free some disk space, or check the disk; the next run finishes the job.",
          failure);
    }
    if (isOutOfMemory(failure)) {
      return Failures.of(
          FAILED, database, words, "Run again with more, as in --memory 2g.", failure);
    }
    if (words.contains("No files found that match")
        || words.contains("No such file or directory")) {
      return Failures.of(
          TRANSIENT, database, words, "Another program may have replaced or deleted it.", failure);
    }
    if (DAMAGED_FILE.matcher(words).find()) {
      return Failures.of(
          FAILED, database, words, "A Parquet file is damaged; restore it.", failure);
    }
    if (words.contains("onflict on")) {
      return Failures.of(TRANSIENT, database, words, "Another writer changed those rows.", failure);
    }
    return switch (sort) {
      case "Conversion", "Constraint", "Out of Range", "Invalid Input", "TransactionContext" ->
          Failures.of(REFUSED, database, words, Failures.CHECK_DATA, failure);
      case "Binder", "Parser", "Catalog" ->
          Failures.of(FAILED, database, words, Failures.CHECK_SQL, failure);
      case "IO" -> Failures.of(FAILED, database, words, "Check the file and its disk.", failure);
      default -> Failures.of(FAILED, database, words, "", failure);
    };
  }

  private static Object fileOf(SQLException failure, Object database) {
    Matcher file =
        Pattern.compile("\\n\\s*file = (.*)").matcher(String.valueOf(failure.getMessage()));
    return file.find() ? file.group(1) : database;
  }
}
