package dev.lockstep.connector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one batch of files relates to the ledger.
 *
 * @param earlier the entries of those files in it that were loaded before, as they were then
 * @param laterFile a file that was loaded after some of its rows, and is not in the inbox now
 * @param ledger the whole ledger once the batch is committed
 */
public record Delivery(
    Kind kind, List<SourceFile> earlier, @Nullable String laterFile, List<SourceFile> ledger) {
  /** Of a source that keeps no ledger. */
  public static final Delivery NONE = ofNewRows(List.of());

  /** What a batch holds. */
  public enum Kind {
    /** Only rows that are not in the table. */
    NEW,
    /** Rows that were loaded before. */
    AGAIN,
    /** Rows that were loaded before, some of them with wrong values. */
    CORRECTED,
    /** One file of a keyless table, whose content has changed in another way than at its end. */
    REWRITTEN
  }

  public static Delivery ofNewRows(List<SourceFile> ledger) {
    return new Delivery(Kind.NEW, List.of(), null, ledger);
  }
}
