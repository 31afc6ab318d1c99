package dev.lockstep.read;

import dev.lockstep.state.CursorCounts;
import org.jspecify.annotations.Nullable;

/**
 * What a run saves, with its rows, for the next one to go on from.
 *
 * @param counts of the source's rows below that cursor, as {@link LateRows} took them
 */
public record CursorProgress(@Nullable String cursor, @Nullable CursorCounts counts) {
  static final CursorProgress NONE = new CursorProgress(null, null);
}
