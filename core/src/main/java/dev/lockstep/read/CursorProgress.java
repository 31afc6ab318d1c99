package dev.lockstep.read;

import dev.lockstep.state.CursorCounts;
import org.jspecify.annotations.Nullable;

/**
 * The progress that a run commits with its rows, and from which the next run resumes.
 *
 * @param counts the counts of the source's rows below the cursor, from {@link LateRows}
 */
public record CursorProgress(@Nullable String cursor, @Nullable CursorCounts counts) {
  static final CursorProgress NONE = new CursorProgress(null, null);
}
