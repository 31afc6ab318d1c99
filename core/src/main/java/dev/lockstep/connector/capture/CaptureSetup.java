package dev.lockstep.connector.capture;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a source still needs before a table's changes can be captured. Each problem and warning is a
 * sentence or two that names the next step.
 *
 * @param problems the missing settings and rights, each of which stops a sync
 * @param statements the SQL that an administrator would run, in order
 * @param obstacle why every sync would read the whole table, whatever is set up; null if it would
 *     not
 */
public record CaptureSetup(
    List<String> problems,
    List<String> warnings,
    List<String> statements,
    @Nullable String obstacle) {
  public CaptureSetup(List<String> problems, List<String> warnings, List<String> statements) {
    this(problems, warnings, statements, null);
  }

  /**
   * For a table whose changes cannot be named. The reason is that of {@link ChangedRows.Unknown}.
   */
  public static CaptureSetup ofUncapturable(String reason) {
    return new CaptureSetup(
        List.of(),
        List.of("Every sync reads the whole table, because " + reason),
        List.of(),
        reason);
  }
}
