package dev.lockstep.lake.files.inbox;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.lake.files.input.DataFile;
import org.jspecify.annotations.Nullable;

/** A file as it is now, and its entry in the ledger unless it is new. */
public record FileMatch(
    Kind kind, DataFile file, String stamp, String digest, @Nullable SourceFile entry) {
  /** How a file relates to the ledger. */
  public enum Kind {
    /** The content is the same as in its ledger entry. */
    LOADED,
    /** Rows were appended to the content in its ledger entry. */
    GROWN,
    /** It has the name of a ledger entry, but different content. */
    REWRITTEN,
    /** It has the name and content of a file that was archived, and loads like a new one. */
    RESENT,
    NEW
  }

  SourceFile before() {
    return requireNonNull(entry);
  }

  /** Whether it is the file that the entry was made for. */
  public boolean keepsEntry() {
    return kind == Kind.LOADED || kind == Kind.GROWN;
  }

  /**
   * This match without the appended rows, which are left for a later run. The entry still takes the
   * file's current name.
   */
  public FileMatch withoutGrowth() {
    return new FileMatch(Kind.LOADED, file, before().stamp(), before().digest(), entry);
  }
}
