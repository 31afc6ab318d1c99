package dev.lockstep.connector.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes a batch of files in relation to the ledger of loaded files.
 *
 * @param earlier the saved entries of the files in the batch that were loaded before
 * @param laterFile a file that was loaded after some of the batch's rows, and is no longer in the
 *     inbox
 * @param ledger the whole ledger as it will be once the batch is committed
 */
public record Delivery(
    Kind kind, List<SourceFile> earlier, @Nullable String laterFile, List<SourceFile> ledger) {
  /** The delivery of a source that has no ledger. */
  public static final Delivery NONE = ofNewRows(List.of());

  /** What a batch holds. */
  public enum Kind {
    /** Only rows that are not in the table. */
    NEW,
    /** Rows that were loaded before. */
    AGAIN,
    /** Rows that were loaded before, some of them with wrong values. */
    CORRECTED,
    /** A single file of a keyless table that was changed other than by appending to it. */
    REWRITTEN
  }

  public static Delivery ofNewRows(List<SourceFile> ledger) {
    return new Delivery(Kind.NEW, List.of(), null, ledger);
  }
}
