package dev.lockstep.connector.ledger;

import dev.lockstep.text.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A file's entry in the ledger of loaded files. It follows the file when that is renamed or
 * appended to.
 *
 * @param name the file's path below the source's folder
 * @param stamp metadata that is cheap to get and changes whenever the content may have; it includes
 *     the size
 * @param digest a digest of the content, which decides whether the file has been loaded
 * @param loads the batches that loaded its rows, oldest first; several if it has grown
 * @param rows the number of rows, if that is the only way to detect later that the file has grown
 * @param reading the reading options that it was loaded with; null if release 0.1.0 wrote the entry
 */
public record SourceFile(
    String name,
    String stamp,
    String digest,
    Status status,
    List<Load> loads,
    @Nullable Long rows,
    @Nullable Map<String, String> reading) {
  /** The order of loading. */
  public static final Comparator<SourceFile> BY_BATCH = Comparator.comparingLong(SourceFile::batch);

  /** The batch of the files that release 0.1.0 loaded, whose order is not known. */
  public static final long UNORDERED = 0;

  /** Cannot occur in a file's name. */
  private static final String SEPARATOR = "//";

  /** Where the file was when the ledger was last written. */
  public enum Status {
    PRESENT,
    /** It was removed from the inbox, and may come back. */
    MISSING,
    ARCHIVED,
    /** A file with different content now has its name. */
    REPLACED
  }

  /** Whether the rows of a {@link Load} are in the table or still have to be read. */
  public enum State {
    LOADED,
    /** They may be in the table, and must be compared with it. */
    STALE,
    /** They are in the table with wrong values. */
    MISREAD,
    /** They are not in the table. */
    PENDING
  }

  /**
   * The part of a file that one batch loaded.
   *
   * @param batch the batch's number, which increases in load order
   * @param firstRow counts from 0; the rows end where the file's next load starts
   */
  public record Load(long batch, long firstRow, State state) {
    public Load with(State other) {
      return new Load(batch, firstRow, other);
    }
  }

  /**
   * An entry in its stored form. Fields added after release 0.1.0 are kept as JSON in {@code
   * stamp}.
   */
  public record Stored(String name, String stamp, String digest) {}

  /** The last batch that has rows of the file. */
  public long batch() {
    return loads.get(loads.size() - 1).batch();
  }

  /** Whether all of the file's rows are loaded. */
  public boolean isLoaded() {
    return loads.stream().allMatch(load -> load.state() == State.LOADED);
  }

  public boolean has(State state) {
    return loads.stream().anyMatch(load -> load.state() == state);
  }

  /** Whether a file in the inbox can still match this entry, rather than count as new. */
  public boolean isOpen() {
    return status == Status.PRESENT || status == Status.MISSING;
  }

  public SourceFile foundAs(String otherName, String otherStamp, String otherDigest) {
    return new SourceFile(otherName, otherStamp, otherDigest, Status.PRESENT, loads, rows, reading);
  }

  public SourceFile with(Status other) {
    return new SourceFile(name, stamp, digest, other, loads, rows, reading);
  }

  public SourceFile withLoads(List<Load> other) {
    return new SourceFile(name, stamp, digest, status, other, rows, reading);
  }

  public SourceFile withStates(UnaryOperator<State> change) {
    return withLoads(loads.stream().map(load -> load.with(change.apply(load.state()))).toList());
  }

  public SourceFile withRows(@Nullable Long other) {
    return new SourceFile(name, stamp, digest, status, loads, other, reading);
  }

  public SourceFile withReading(Map<String, String> other) {
    return new SourceFile(name, stamp, digest, status, loads, rows, other);
  }

  /**
   * Stored names must be unique, so an archived or replaced entry appends its batch and digest to
   * its name.
   */
  public Stored toStored() {
    if (reading == null) {
      return new Stored(name, stamp, digest);
    }
    Json details =
        new Json()
            .put("stamp", stamp)
            .put("status", word(status))
            .put(
                "loads",
                loads.stream()
                    .map(
                        load ->
                            new Json()
                                .put("batch", load.batch())
                                .put("first_row", load.firstRow())
                                .put("state", word(load.state())))
                    .toList())
            .put("reading", reading);
    return new Stored(
        isOpen() ? name : name + SEPARATOR + batch() + "-" + digest.substring(0, 8),
        (rows == null ? details : details.put("rows", rows)).toString(),
        digest);
  }

  /** Throws IllegalArgumentException if the entry is damaged. */
  public static SourceFile fromStored(Stored stored) {
    if (!stored.stamp().startsWith("{")) {
      List<Load> loads = List.of(new Load(UNORDERED, 0, State.LOADED));
      return new SourceFile(
          stored.name(), stored.stamp(), stored.digest(), Status.PRESENT, loads, null, null);
    }
    Json details = Json.parse(stored.stamp());
    return new SourceFile(
        stored.name().split(SEPARATOR, 2)[0],
        details.text("stamp"),
        stored.digest(),
        Status.valueOf(details.text("status").toUpperCase(Locale.ROOT)),
        details.objects("loads").stream()
            .map(
                load ->
                    new Load(
                        load.number("batch"),
                        load.number("first_row"),
                        State.valueOf(load.text("state").toUpperCase(Locale.ROOT))))
            .toList(),
        details.has("rows") ? details.number("rows") : null,
        details.textMap("reading"));
  }

  private static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
