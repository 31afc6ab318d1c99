package dev.lockstep.sql.postgres;

import dev.lockstep.types.TypedExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Builds SQL for a 64-bit hash of a row, at half the cost of hashing its binary form. Each value is
 * hashed with its own seed, and the XOR of those hashes is hashed again, so that a sum over all
 * rows changes when values swap places. A type's built-in hash function is used only if it depends
 * on every bit of the value.
 */
final class RowHash {
  private RowHash() {}

  static String of(List<TypedExpression> values) {
    SplittableRandom seeds = new SplittableRandom(0);
    List<String> hashes = new ArrayList<>();
    List<String> sent = new ArrayList<>();
    for (TypedExpression value : values) {
      Optional<String> hash = direct(value, seeds.nextLong());
      if (hash.isPresent()) {
        hashes.add("coalesce(" + hash.get() + ", " + seeds.nextLong() + ")");
      } else {
        sent.add(binary(value));
      }
    }
    if (!sent.isEmpty()) {
      hashes.add("hash_array_extended(ARRAY[" + String.join(", ", sent) + "], 0)");
    }
    return hashes.isEmpty() ? "0" : "hashint4extended(0, " + String.join(" # ", hashes) + ")";
  }

  private static Optional<String> direct(TypedExpression value, long seed) {
    String format =
        switch (value.type().kind()) {
          case BOOLEAN, SMALLINT, INTEGER -> "hashint4extended(CAST(%1$s AS integer), %2$s)";
          // Pass a bigint as the seed. As a value it would be folded to 32 bits, and 1 would
          // collide with 2^32.
          case BIGINT -> "hashint4extended(%3$s, %1$s)";
          // hash_numeric ignores the sign, barely changes with a factor of 10,000, and hashes
          // infinity like NaN.
          case DECIMAL ->
              value.type().precision() == 0
                  ? ""
                  : "hashint4extended(CAST(%1$s < 0 AS integer), hash_numeric_extended(%1$s, %2$s))";
          case TEXT -> "hashtextextended(CAST(%1$s AS text) COLLATE \"C\", %2$s)";
          case UUID -> "uuid_hash_extended(%1$s, %2$s)";
          default -> "";
        };
    return format.isEmpty()
        ? Optional.empty()
        : Optional.of(format.formatted(value.sql(), seed, (int) seed));
  }

  private static String binary(TypedExpression value) {
    return switch (value.type().kind()) {
      case DATE -> "date_send(" + value.sql() + ")";
      case TIMESTAMP -> "timestamp_send(" + value.sql() + ")";
      case TIMESTAMPTZ -> "timestamptz_send(" + value.sql() + ")";
      default -> "record_send(ROW(" + value.sql() + "))";
    };
  }
}
