package dev.lockstep.sql.sqlite;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.ErrorCategory;
import dev.lockstep.sql.Failures;
import dev.lockstep.text.Message;
import java.nio.file.Path;
import java.sql.SQLException;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** Classifies SQLite errors by result code, and adds what the user should do next. */
final class SqliteFailures {
  private SqliteFailures() {}

  static boolean isBusy(SQLException failure) {
    return is(failure, SQLiteErrorCode.SQLITE_BUSY);
  }

  static LockstepException translate(Path file, SQLException failure) {
    String words =
        String.valueOf(failure.getMessage()).replaceFirst("^\\[\\w+] [^(]*\\((.*)\\)$", "$1");
    return category(failure).failure(file, redact(words, failure), failure);
  }

  /**
   * SQLite's own errors contain only names. One raised by a trigger or function may quote a value.
   */
  private static Message redact(String words, SQLException failure) {
    boolean raised =
        failure instanceof SQLiteException own
            && own.getResultCode() == SQLiteErrorCode.SQLITE_CONSTRAINT_TRIGGER;
    if (raised) {
      return Failures.withheld(words, "from a trigger");
    }
    boolean general = failure.getErrorCode() == 0 || is(failure, SQLiteErrorCode.SQLITE_ERROR);
    return general && !words.matches("(?s)(no such |ambiguous column name|near \").*")
        ? Failures.withheld(words, SQLiteErrorCode.SQLITE_ERROR.name())
        : Failures.harmless(words);
  }

  private static ErrorCategory category(SQLException failure) {
    if (isBusy(failure)) {
      return new ErrorCategory(
          LockstepException.Kind.LOCKED,
          "Run again when the program that is using it has finished.");
    }
    if (is(failure, SQLiteErrorCode.SQLITE_CONSTRAINT)
        || is(failure, SQLiteErrorCode.SQLITE_MISMATCH)) {
      return ErrorCategory.BAD_DATA;
    }
    return is(failure, SQLiteErrorCode.SQLITE_ERROR)
        ? ErrorCategory.BAD_SQL
        : new ErrorCategory(
            LockstepException.Kind.FAILED, "Check the file, its folder and the free space.");
  }

  /** The lowest byte of an extended result code is the primary code. */
  private static boolean is(SQLException failure, SQLiteErrorCode primary) {
    return (failure.getErrorCode() & 0xff) == primary.code;
  }
}
