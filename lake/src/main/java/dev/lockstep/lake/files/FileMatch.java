package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.SourceFile;
import org.jspecify.annotations.Nullable;

/** A file as it is now, and its entry in the ledger unless it is new. */
record FileMatch(
    Kind kind, DataFile file, String stamp, String digest, @Nullable SourceFile entry) {
  /** What a file is to the ledger. */
  enum Kind {
    /** It has its entry's content. */
    LOADED,
    /** It has more rows after its entry's content. */
    GROWN,
    /** It has taken the name of its entry's file. */
    REWRITTEN,
    /** It has the name and content of a file that was archived, and loads like a new one. */
    RESENT,
    NEW
  }

  SourceFile before() {
    return requireNonNull(entry);
  }

  /** Whether it is the file that the entry was made for. */
  boolean keepsEntry() {
    return kind == Kind.LOADED || kind == Kind.GROWN;
  }

  /** The match of a file whose entry follows it, while what it has gained waits for a later run. */
  FileMatch withoutGrowth() {
    return new FileMatch(Kind.LOADED, file, before().stamp(), before().digest(), entry);
  }
}
