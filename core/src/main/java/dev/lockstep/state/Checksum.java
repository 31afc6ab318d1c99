package dev.lockstep.state;

import dev.lockstep.text.Json;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checksum of the rows that Lockstep wrote to a table whose source holds only changes. Such a
 * source need not have every row, so a check compares the table with this checksum.
 *
 * @param columns the hashed columns, in the order in which they were first written
 * @param files the sum of the hashes of each loaded file and the options it was loaded with; null
 *     if the table also has rows from elsewhere
 * @param verified false if it was computed from rows that an earlier release wrote, which may have
 *     been edited by then
 * @param ownTable whether Lockstep created the table, so that no column has a default
 */
public record Checksum(
    List<String> columns, Sum sum, @Nullable Long files, boolean verified, boolean ownTable) {

  /** A count of rows, and the sum of their hashes modulo 2^64. */
  public record Sum(long rows, long hashes) {
    public static final Sum ZERO = new Sum(0, 0);

    public Sum plus(Sum other) {
      return new Sum(rows + other.rows, hashes + other.hashes);
    }

    public Sum minus(Sum other) {
      return new Sum(rows - other.rows, hashes - other.hashes);
    }
  }

  public Checksum with(List<String> otherColumns, Sum otherSum) {
    return new Checksum(otherColumns, otherSum, files, verified, ownTable);
  }

  public Checksum withFiles(@Nullable Long other) {
    return new Checksum(columns, sum, other, verified, ownTable);
  }

  /** The checksum of a table that has just been found equal to its source. */
  public Checksum renewed(Sum actual) {
    return new Checksum(columns, actual, files, true, ownTable);
  }

  /** The sums are in hexadecimal, since many JSON readers would round a 64-bit number. */
  Json toJson() {
    return new Json()
        .put("columns", columns)
        .put("rows", sum.rows)
        .put("hashes", HexFormat.of().toHexDigits(sum.hashes))
        .put("files", files == null ? null : HexFormat.of().toHexDigits(files))
        .put("verified", verified)
        .put("own_table", ownTable);
  }

  static Checksum fromJson(Json json) {
    String files = json.textOrNull("files");
    return new Checksum(
        json.texts("columns"),
        new Sum(json.number("rows"), HexFormat.fromHexDigitsToLong(json.text("hashes"))),
        files == null ? null : HexFormat.fromHexDigitsToLong(files),
        json.flag("verified"),
        json.flag("own_table"));
  }
}
