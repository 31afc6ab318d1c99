package dev.lockstep.sql.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.text.Digest;
import dev.lockstep.text.IsoTime;
import dev.lockstep.types.Kind;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The SQL functions that Lockstep registers in every SQLite session. The scalar ones return NULL
 * for a NULL argument.
 */
final class SqliteFunctions {
  /** Converts an ISO 8601 text to UTC in one fixed format. Returns NULL for anything else. */
  static final String TIME = "lockstep_time";

  /**
   * Returns the {@link IsoTime.Form} of an ISO 8601 text, or "" if it is finer than microseconds.
   */
  static final String FORM = "lockstep_time_form";

  /**
   * Applies {@link StorageFormat#cast}. Its arguments are the value, then the record's components.
   */
  static final String CAST = "lockstep_cast";

  /**
   * Turns a text decimal of a given precision and a fixed scale into text that sorts numerically.
   */
  static final String RANK = "lockstep_rank";

  static final String MATCHES = "lockstep_matches";
  static final String WITHOUT = "lockstep_without";
  static final String DIGEST = "lockstep_digest";

  /** Sums the hashes of texts modulo 2^64. SQLite's own sum would fail on overflow. */
  static final String SUM_OF_HASHES = "lockstep_sum_of_hashes";

  /**
   * A function's code. Arguments are Long, Double, String or byte[]; the result may also be null.
   */
  private interface Body {
    @Nullable Object apply(List<Object> arguments);
  }

  private SqliteFunctions() {}

  static void defineIn(Connection connection) throws SQLException {
    Map<Object, Pattern> patterns = new HashMap<>();
    Function<List<Object>, Matcher> matcher =
        args ->
            patterns
                .computeIfAbsent(
                    args.get(1), text -> Pattern.compile(text.toString(), Pattern.DOTALL))
                .matcher(text(args, 0));
    define(
        connection,
        TIME,
        1,
        args -> IsoTime.parse(text(args, 0)).map(time -> IsoTime.format(time.utc())).orElse(null));
    define(
        connection,
        FORM,
        1,
        args ->
            IsoTime.parse(text(args, 0))
                .map(time -> time.fitsMicroseconds() ? time.form().name() : "")
                .orElse(null));
    define(
        connection,
        CAST,
        5,
        args ->
            new StorageFormat(
                    Kind.valueOf(text(args, 1)),
                    number(args, 2),
                    number(args, 3),
                    number(args, 4) == 1)
                .cast(args.get(0)));
    define(connection, RANK, 2, args -> rank(text(args, 0), number(args, 1)));
    define(connection, MATCHES, 2, args -> matcher.apply(args).matches() ? 1L : 0L);
    define(connection, WITHOUT, 2, args -> matcher.apply(args).replaceAll(""));
    define(connection, DIGEST, 1, args -> Digest.of(text(args, 0)));
    org.sqlite.Function.create(connection, SUM_OF_HASHES, new HashSum(), 1, 0);
    define(
        connection,
        "lpad",
        3,
        args ->
            text(args, 2).repeat(Math.max(0, number(args, 1) - text(args, 0).length()))
                + text(args, 0));
  }

  private static @Nullable String rank(String decimal, int precision) {
    String digits = decimal.replace(".", "");
    return digits.matches("-?\\d+")
        ? new BigInteger(digits)
            .add(BigInteger.TWO.multiply(BigInteger.TEN.pow(precision)))
            .toString()
        : null;
  }

  private static String text(List<Object> args, int index) {
    return args.get(index) instanceof byte[] bytes
        ? new String(bytes, UTF_8)
        : args.get(index).toString();
  }

  private static int number(List<Object> args, int index) {
    return ((Number) args.get(index)).intValue();
  }

  private static void define(Connection connection, String name, int arity, Body body)
      throws SQLException {
    org.sqlite.Function.create(
        connection, name, new Defined(body), arity, org.sqlite.Function.FLAG_DETERMINISTIC);
  }

  /** The driver clones it for each query. */
  private static final class HashSum extends org.sqlite.Function.Aggregate {
    private long sum;

    @Override
    protected void xStep() throws SQLException {
      sum += HexFormat.fromHexDigitsToLong(Digest.of(requireNonNullElse(value_text(0), "")));
    }

    @Override
    protected void xFinal() throws SQLException {
      result(sum);
    }
  }

  private static final class Defined extends org.sqlite.Function {
    private final Body body;

    Defined(Body body) {
      this.body = body;
    }

    @Override
    protected void xFunc() throws SQLException {
      List<Object> arguments = new ArrayList<>();
      for (int i = 0; i < args(); i++) {
        switch (value_type(i)) {
          case org.sqlite.core.Codes.SQLITE_INTEGER -> arguments.add(value_long(i));
          case org.sqlite.core.Codes.SQLITE_FLOAT -> arguments.add(value_double(i));
          case org.sqlite.core.Codes.SQLITE_TEXT -> arguments.add(value_text(i));
          case org.sqlite.core.Codes.SQLITE_BLOB ->
              arguments.add(requireNonNullElse(value_blob(i), new byte[0]));
          default -> {
            result();
            return;
          }
        }
      }
      give(body.apply(arguments));
    }

    private void give(@Nullable Object value) throws SQLException {
      if (value instanceof Long number) {
        result(number.longValue());
      } else if (value instanceof Double number) {
        result(number.doubleValue());
      } else if (value instanceof String text) {
        result(text);
      } else if (value instanceof byte[] bytes) {
        result(bytes);
      } else {
        result();
      }
    }
  }
}
