package dev.lockstep.read;

import dev.lockstep.state.CapturePosition;
import dev.lockstep.state.CursorCounts;
import org.jspecify.annotations.Nullable;

/**
 * The progress that a run commits with its rows, and from which the next run resumes.
 *
 * @param counts the counts of the source's rows below the cursor, from {@link LateRows}
 * @param capture the position in the source's changes; null without change capture
 */
public record CursorProgress(
    @Nullable String cursor, @Nullable CursorCounts counts, @Nullable CapturePosition capture) {
  static final CursorProgress NONE = new CursorProgress(null, null, null);
}
