package dev.lockstep.state;

import dev.lockstep.pipeline.Strategy;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The saved state of a table. It is committed together with the rows that it describes.
 *
 * @param strategy the strategy of the last successful run; null if Lockstep never wrote the table
 * @param source the identity of the source database
 * @param definition a digest of each setting that decides which rows belong in the table
 * @param columns the columns that are filled in the existing rows; any other column needs a
 *     backfill. Empty if unknown.
 * @param formerColumns the columns that Lockstep used to write, and that the table still has
 * @param cursor the saved cursor, in the text form of {@link CursorValue}
 * @param fingerprint the fingerprint that shows whether the table was recreated or rolled back
 * @param rows how many rows Lockstep left in the table; null if unknown
 * @param load the progress of an unfinished first load
 * @param inferred by column, what was inferred from the table's files; only the file source
 *     interprets it
 * @param checksum null unless the source holds only changes and this release has synced the table
 */
public record TableState(
    @Nullable Strategy strategy,
    @Nullable String source,
    Map<String, String> definition,
    List<String> columns,
    List<String> formerColumns,
    @Nullable String cursor,
    @Nullable Fingerprint fingerprint,
    @Nullable Long rows,
    @Nullable Load load,
    Map<String, List<String>> inferred,
    LastRead lastRead,
    @Nullable Checksum checksum) {
  /** The format of the history, and of a state that has no {@link CapturePosition}. */
  public static final int FORMAT_VERSION = 1;

  /**
   * The format of a state with a position. An older release would drop the position when it wrote
   * the table, and leave the source to keep its log for ever, so it must refuse the table.
   */
  private static final int CAPTURE_FORMAT_VERSION = 2;

  public static final TableState NONE =
      new TableState(
          null,
          null,
          Map.of(),
          List.of(),
          List.of(),
          null,
          null,
          null,
          null,
          Map.of(),
          LastRead.NONE,
          null);

  /**
   * A fingerprint of the table as a run left it.
   *
   * @param tableId the table's id, which changes when it is recreated
   * @param hasRows true if the table had rows
   * @param sampleRow a sample row: some values, by column, of a row that the last change wrote
   * @param others more such rows, if the table is fed by an inbox
   * @param earlier the {@link Checksum.Sum#hashes} that the table had before, newest first
   */
  public record Fingerprint(
      String tableId,
      boolean hasRows,
      Map<String, String> sampleRow,
      List<Map<String, String>> others,
      List<Long> earlier) {
    private static final int MOST_EARLIER = 24;

    public Fingerprint(String tableId, boolean hasRows, Map<String, String> sampleRow) {
      this(tableId, hasRows, sampleRow, List.of(), List.of());
    }

    /** The same mark, for a table that had another state before this change. */
    public Fingerprint following(TableState before) {
      if (before.checksum() == null || before.fingerprint() == null) {
        return this;
      }
      List<Long> sums =
          Stream.concat(
                  Stream.of(before.checksum().sum().hashes()),
                  before.fingerprint().earlier().stream())
              .limit(MOST_EARLIER)
              .toList();
      return new Fingerprint(tableId, hasRows, sampleRow, others, sums);
    }

    private Json toJson() {
      Json json =
          new Json().put("incarnation", tableId).put("filled", hasRows).put("witness", sampleRow);
      if (!others.isEmpty()) {
        json.put("others", others.stream().map(row -> new Json().put("witness", row)).toList());
      }
      if (!earlier.isEmpty()) {
        json.put("earlier", earlier.stream().map(HexFormat.of()::toHexDigits).toList());
      }
      return json;
    }

    /**
     * The table id that is saved when the table is known to have been rolled back to an earlier
     * version.
     */
    public static final String ROLLED_BACK = "rolled back";

    /** Returns a fingerprint that matches no table. */
    public static Fingerprint matchingNoTable(String incarnation) {
      return new Fingerprint(incarnation, false, Map.of());
    }
  }

  /**
   * The progress of a first load.
   *
   * @param plan a digest of everything that must be unchanged for the load to resume
   * @param cursor the cursor to save when the load ends, taken before its first chunk
   * @param counts the counts to save with that cursor
   * @param capture the position to save when the load ends, taken before its first chunk
   * @param next where the next chunk starts; null once every chunk is loaded
   */
  public record Load(
      String plan,
      @Nullable String cursor,
      @Nullable CursorCounts counts,
      @Nullable CapturePosition capture,
      @Nullable String next,
      long rows) {
    public Load at(@Nullable String otherNext, long otherRows) {
      return new Load(plan, cursor, counts, capture, otherNext, otherRows);
    }
  }

  /** Returns the position from which the table, or its unfinished first load, needs the log. */
  public @Nullable CapturePosition capturePosition() {
    return load == null || load.capture == null ? lastRead.capture() : load.capture;
  }

  public int formatVersion() {
    return capturePosition() == null ? FORMAT_VERSION : CAPTURE_FORMAT_VERSION;
  }

  /** True if Lockstep wrote this column from the source, and false if the user added it. */
  public boolean wrote(String column) {
    return columns.contains(column) || formerColumns.contains(column);
  }

  public TableState withLoad(@Nullable Load other) {
    return new TableState(
        strategy,
        source,
        definition,
        columns,
        formerColumns,
        cursor,
        fingerprint,
        rows,
        other,
        inferred,
        lastRead,
        checksum);
  }

  public TableState withColumns(List<String> other) {
    return new TableState(
        strategy,
        source,
        definition,
        other,
        formerColumns,
        cursor,
        fingerprint,
        rows,
        load,
        inferred,
        lastRead,
        checksum);
  }

  public TableState withoutFormerColumns(List<String> dropped) {
    List<String> left = formerColumns.stream().filter(column -> !dropped.contains(column)).toList();
    return new TableState(
        strategy,
        source,
        definition,
        columns,
        left,
        cursor,
        fingerprint,
        rows,
        load,
        inferred,
        lastRead,
        checksum);
  }

  public TableState withFingerprint(Fingerprint other) {
    return new TableState(
        strategy,
        source,
        definition,
        columns,
        formerColumns,
        cursor,
        other,
        rows,
        load,
        inferred,
        lastRead,
        checksum);
  }

  public TableState withRows(long other) {
    return new TableState(
        strategy,
        source,
        definition,
        columns,
        formerColumns,
        cursor,
        fingerprint,
        other,
        load,
        inferred,
        lastRead,
        checksum);
  }

  public TableState withCursor(String other, Fingerprint otherMark) {
    return new TableState(
        strategy,
        source,
        definition,
        columns,
        formerColumns,
        other,
        otherMark,
        null,
        null,
        inferred,
        lastRead.withCounts(null),
        checksum);
  }

  public TableState withInferred(Map<String, List<String>> other) {
    return new TableState(
        strategy,
        source,
        definition,
        columns,
        formerColumns,
        cursor,
        fingerprint,
        rows,
        load,
        other,
        lastRead,
        checksum);
  }

  public TableState withLastRead(LastRead other) {
    return new TableState(
        strategy,
        source,
        definition,
        columns,
        formerColumns,
        cursor,
        fingerprint,
        rows,
        load,
        inferred,
        other,
        checksum);
  }

  public TableState withChecksum(@Nullable Checksum other) {
    return new TableState(
        strategy,
        source,
        definition,
        columns,
        formerColumns,
        cursor,
        fingerprint,
        rows,
        load,
        inferred,
        lastRead,
        other);
  }

  /**
   * Returns a state that keeps the strategy and what is known of the columns, and forgets the
   * source and all progress.
   */
  public TableState reset() {
    return new TableState(
        strategy,
        null,
        Map.of(),
        columns,
        formerColumns,
        null,
        null,
        null,
        null,
        inferred,
        new LastRead(lastRead.strategyChosen(), null, null, null),
        null);
  }

  public Json toJson() {
    Json json =
        new Json()
            .put("strategy", strategy == null ? null : strategy.toString())
            .put("cursor", cursor)
            .put("source", source)
            .put("definition", definition)
            .put("columns", columns);
    if (!formerColumns.isEmpty()) {
      json.put("former", formerColumns);
    }
    if (fingerprint != null) {
      json.put("mark", fingerprint.toJson());
    }
    if (rows != null) {
      json.put("rows", rows);
    }
    if (load != null) {
      Json fields =
          new Json()
              .put("plan", load.plan)
              .put("cursor", load.cursor)
              .put("next", load.next)
              .put("rows", load.rows);
      if (load.capture != null) {
        fields.put("capture", load.capture.toJson());
      }
      json.put("load", load.counts == null ? fields : fields.put("counts", load.counts.toJson()));
    }
    if (!inferred.isEmpty()) {
      json.put("inferred", inferred);
    }
    lastRead.addTo(json);
    if (checksum != null) {
      json.put("checksum", checksum.toJson());
    }
    return json;
  }

  /**
   * Parses stored state. Throws if it is damaged or has a newer format.
   *
   * @param remedy tells the user how to discard this state
   */
  public static TableState fromJson(long formatVersion, String text, String remedy) {
    checkFormat(formatVersion);
    return parseOrReportDamage(() -> fromJson(Json.parse(text)), remedy);
  }

  /** Reads the current format. */
  public static TableState fromJson(Json json) {
    String strategy = json.textOrNull("strategy");
    return new TableState(
        strategy == null ? null : Strategy.parse(strategy),
        json.textOrNull("source"),
        json.textMap("definition"),
        json.texts("columns"),
        json.has("former") ? json.texts("former") : List.of(),
        json.textOrNull("cursor"),
        json.object("mark").map(TableState::fingerprint).orElse(null),
        json.has("rows") ? json.number("rows") : null,
        json.object("load").map(TableState::load).orElse(null),
        json.object("inferred").map(TableState::inferred).orElse(Map.of()),
        LastRead.fromJson(json),
        json.object("checksum").map(Checksum::fromJson).orElse(null));
  }

  /** Runs a parser of stored JSON, and reports its failure as damaged state. */
  public static <T> T parseOrReportDamage(Supplier<T> read, String remedy) {
    try {
      return read.get();
    } catch (IllegalArgumentException | ClassCastException e) {
      throw Errors.refused(
          "The table's stored state is damaged: %s. %s; the next run then compares everything.",
          String.valueOf(e.getMessage()), remedy);
    }
  }

  /** Throws if the format is newer than this release can read. */
  public static void checkFormat(long formatVersion) {
    if (formatVersion > CAPTURE_FORMAT_VERSION) {
      throw Errors.refused(
          "The table's state has format version %d, from a newer Lockstep; this one reads up to"
              + " %d. Upgrade Lockstep.",
          formatVersion, CAPTURE_FORMAT_VERSION);
    }
  }

  private static Fingerprint fingerprint(Json json) {
    return new Fingerprint(
        json.text("incarnation"),
        json.flag("filled"),
        json.textMap("witness"),
        json.has("others")
            ? json.objects("others").stream().map(row -> row.textMap("witness")).toList()
            : List.of(),
        json.has("earlier")
            ? json.texts("earlier").stream().map(HexFormat::fromHexDigitsToLong).toList()
            : List.of());
  }

  private static Map<String, List<String>> inferred(Json json) {
    Map<String, List<String>> inferred = new TreeMap<>();
    json.names().forEach(column -> inferred.put(column, json.texts(column)));
    return inferred;
  }

  private static Load load(Json json) {
    return new Load(
        json.text("plan"),
        json.textOrNull("cursor"),
        json.object("counts").map(CursorCounts::fromJson).orElse(null),
        CapturePosition.within(json),
        json.textOrNull("next"),
        json.number("rows"));
  }
}
