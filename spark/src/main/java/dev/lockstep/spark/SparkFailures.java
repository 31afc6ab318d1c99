package dev.lockstep.spark;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.text.Message;
import dev.lockstep.text.Secrets;
import dev.lockstep.text.UserSql;
import dev.lockstep.text.Words;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.SparkThrowable;

/** Translates Spark's exceptions into Lockstep's error kinds and messages. Not thread-safe. */
final class SparkFailures {
  /** The options that contain user SQL which runs in the destination's engine. */
  private static final List<Option> CONDITIONS =
      List.of(Option.UPDATE_WHEN, Option.INCREMENTAL_PREDICATES, Option.SCOPE);

  private static final int MAX_REASON_LENGTH = 400;

  private Options options = PipelineSpec.EMPTY.overrides();

  void setOptions(Options given) {
    options = given;
  }

  /**
   * Runs the work. Catches Exception, because Scala throws checked exceptions without declaring
   * them.
   */
  <T> T guard(String sql, Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      throw translate(sql, e);
    }
  }

  private LockstepException translate(String sql, Exception failure) {
    Throwable cause = failure;
    while (!(cause instanceof LockstepException) && !isRefusal(cause) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause instanceof LockstepException own) {
      return own;
    }
    String line =
        requireNonNullElse(cause.getMessage(), cause.toString())
            .strip()
            .lines()
            .findFirst()
            .orElse("")
            .replaceFirst("[.]?( SQLSTATE: .*)?$", "");
    String reason = Message.sensitive(Words.shorten(Secrets.mask(line), MAX_REASON_LENGTH));
    if (!isRefusal(cause)) {
      return new LockstepException(
          LockstepException.Kind.FAILED,
          "Spark failed: %s. The table is as its last commit left it. See Spark's log for details."
              .formatted(reason),
          failure);
    }
    List<String> suspects =
        CONDITIONS.stream()
            .filter(
                option -> options.list(option).stream().anyMatch(condition -> isIn(sql, condition)))
            .map(Option::toString)
            .toList();
    return new LockstepException(
        LockstepException.Kind.REFUSED,
        suspects.isEmpty()
            ? "Spark refuses this table: %s. Run lockstep without Spark for it.".formatted(reason)
            : "Spark cannot honour %s: %s. Write it in SQL that both Spark and DuckDB accept, or run lockstep without Spark for this table."
                .formatted(String.join(" or ", suspects), reason),
        cause);
  }

  /**
   * True for the SQLSTATE classes of bad data, constraint violations, invalid statements and
   * unsupported features.
   */
  private static boolean isRefusal(Throwable failure) {
    return failure instanceof SparkThrowable spark
        && String.valueOf(spark.getSqlState()).matches("(22|23|42|0A)...");
  }

  private static boolean isIn(String sql, String condition) {
    return sql.contains(
        UserSql.parenthesize(UserSql.replace(condition, "DBT_INTERNAL_DEST", "target")));
  }
}
