package dev.lockstep.lake.format;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/**
 * What Lockstep must know about a file's writer to read the file correctly, and DuckDB ignores.
 *
 * @param leaves one entry for each leaf column in order, or empty if no column needs special
 *     handling
 * @param isSpark whether Spark wrote the file; its INT96 values never have nanoseconds
 * @param isDuckDb whether DuckDB wrote the file; its bounds are reliable and it stores no page
 *     checksums
 */
record WriterQuirks(List<LeafQuirks> leaves, boolean isSpark, boolean isDuckDb) {
  /**
   * How one leaf column was written.
   *
   * @param hasUnreliableBounds whether a value may lie outside its row group's minimum and maximum
   */
  record LeafQuirks(Decoding decoding, boolean hasUnreliableBounds) {
    static final LeafQuirks NONE = new LeafQuirks(Decoding.Rule.NONE, false);
  }

  static WriterQuirks of(FileMetaData file) {
    Map<String, String> notes = ParquetMetadata.keyValueMetadata(file);
    String createdBy = String.valueOf(file.getCreated_by());
    boolean isDuckDb = createdBy.startsWith("DuckDB");
    if (isDuckDb && notes.isEmpty()) {
      return new WriterQuirks(List.of(), false, true);
    }
    SparkFooterMetadata spark = new SparkFooterMetadata(notes, createdBy);
    List<SchemaElement> elements = ParquetMetadata.leaves(file);
    List<Decoding> noted =
        notes.containsKey(ArrowSchema.METADATA_KEY)
            ? ArrowSchema.decodings(notes.get(ArrowSchema.METADATA_KEY))
            : spark.intervals();
    List<LeafQuirks> leaves = new ArrayList<>();
    for (SchemaElement leaf : elements) {
      List<ColumnMetaData> chunks = chunks(file, leaves.size());
      // Ignore a schema with the wrong column count: a program copied it from another file.
      Decoding decoding =
          noted.size() == elements.size() && isBareInteger(leaf)
              ? noted.get(leaves.size())
              : calendar(spark, leaf, chunks);
      for (ColumnMetaData chunk : chunks) {
        decoding = unlessUnsupported(chunk, decoding);
      }
      leaves.add(
          new LeafQuirks(
              decoding,
              !isDuckDb
                  && chunks.stream()
                      .anyMatch(chunk -> hasUnreliableBounds(createdBy, leaf, chunk))));
    }
    return new WriterQuirks(leaves, spark.isSpark(), isDuckDb);
  }

  private static List<ColumnMetaData> chunks(FileMetaData file, int leaf) {
    return file.getRow_groups().stream()
        .filter(group -> leaf < group.getColumnsSize())
        .map(group -> group.getColumns().get(leaf).getMeta_data())
        .filter(Objects::nonNull)
        .toList();
  }

  private static boolean isBareInteger(SchemaElement leaf) {
    return (leaf.getType() == Type.INT64 || leaf.getType() == Type.INT32)
        && !leaf.isSetLogicalType()
        && !leaf.isSetConverted_type();
  }

  /** Spark does not rebase timestamps that have no time zone. */
  private static Decoding calendar(
      SparkFooterMetadata spark, SchemaElement leaf, List<ColumnMetaData> chunks) {
    ConvertedType type = leaf.getConverted_type();
    boolean isDate = type == ConvertedType.DATE;
    boolean isInt96 = leaf.getType() == Type.INT96;
    boolean isInstant =
        (type == ConvertedType.TIMESTAMP_MICROS || type == ConvertedType.TIMESTAMP_MILLIS)
            && (!leaf.isSetLogicalType()
                || !leaf.getLogicalType().isSetTIMESTAMP()
                || leaf.getLogicalType().getTIMESTAMP().isIsAdjustedToUTC());
    Decoding.Rule calendar =
        isDate || isInt96 || isInstant ? spark.calendar(isDate, isInt96) : Decoding.Rule.NONE;
    return calendar == Decoding.Rule.NONE
            || chunks.stream().allMatch(chunk -> isRecent(type, chunk))
        ? Decoding.Rule.NONE
        : calendar;
  }

  /**
   * True if the statistics show that all values are from 1900 or later. Those need no calendar
   * conversion, and a conversion would stop DuckDB from skipping row groups.
   */
  private static boolean isRecent(ConvertedType type, ColumnMetaData chunk) {
    if (chunk.getType() == Type.INT96
        || !chunk.isSetStatistics()
        || !chunk.getStatistics().isSetMin_value()) {
      return false;
    }
    ByteBuffer least =
        ByteBuffer.wrap(chunk.getStatistics().getMin_value()).order(ByteOrder.LITTLE_ENDIAN);
    long day = LocalDate.parse(ValueConverter.FIRST_UNAMBIGUOUS_DAY).toEpochDay();
    long millis = Duration.ofDays(day).toMillis();
    return switch (least.remaining()) {
      case Integer.BYTES -> least.getInt() >= day;
      case Long.BYTES ->
          least.getLong() >= (type == ConvertedType.TIMESTAMP_MILLIS ? millis : millis * 1000);
      default -> false;
    };
  }

  private static Decoding unlessUnsupported(ColumnMetaData chunk, Decoding decoding) {
    if (chunk.getCodec() == CompressionCodec.LZ4 || chunk.getCodec() == CompressionCodec.LZO) {
      return new Decoding.Unreadable(
          "is compressed with the old codec %s, which Lockstep cannot read"
              .formatted(chunk.getCodec()),
          "Write the file with snappy, zstd, gzip or lz4_raw.");
    } else if (chunk.getEncodings().contains(Encoding.BYTE_STREAM_SPLIT) && !isFloat(chunk)) {
      return new Decoding.Unreadable(
          "has the encoding BYTE_STREAM_SPLIT, which Lockstep reads only for float and double",
          "Write the file with another encoding.");
    }
    return decoding;
  }

  private static boolean isFloat(ColumnMetaData chunk) {
    return chunk.getType() == Type.FLOAT || chunk.getType() == Type.DOUBLE;
  }

  /**
   * Writers leave NaN out of the bounds, and INT96 has no order. The deprecated {@code min} and
   * {@code max} compare bytes and unsigned integers as signed; so did the newer ones, for decimals,
   * before Arrow 4.
   */
  private static boolean hasUnreliableBounds(
      String createdBy, SchemaElement leaf, ColumnMetaData chunk) {
    Statistics bounds = chunk.isSetStatistics() ? chunk.getStatistics() : new Statistics();
    boolean isDeprecated =
        (bounds.isSetMin() && !bounds.isSetMin_value())
            || (bounds.isSetMax() && !bounds.isSetMax_value());
    if (!isDeprecated && !bounds.isSetMin_value() && !bounds.isSetMax_value()) {
      return false;
    }
    return switch (chunk.getType()) {
      case FLOAT, DOUBLE, INT96 -> true;
      case BOOLEAN -> false;
      case INT32, INT64 ->
          isDeprecated && String.valueOf(leaf.getConverted_type()).startsWith("UINT");
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          isDeprecated
              || (leaf.isSetLogicalType() && leaf.getLogicalType().isSetFLOAT16())
              || (leaf.getConverted_type() == ConvertedType.DECIMAL
                  && createdBy.startsWith("parquet-cpp version"));
    };
  }
}
