package dev.lockstep.connector.capture;

import java.util.List;

/**
 * What a source still needs before a table's changes can be captured. Each problem and warning is a
 * sentence or two that names the next step.
 *
 * @param problems the missing settings and rights, each of which stops a sync
 * @param statements the SQL that an administrator would run, in order
 * @param isCapturable false if every sync would read the whole table, whatever is set up
 */
public record CaptureSetup(
    List<String> problems, List<String> warnings, List<String> statements, boolean isCapturable) {
  public CaptureSetup(List<String> problems, List<String> warnings, List<String> statements) {
    this(problems, warnings, statements, true);
  }

  /**
   * For a table whose changes cannot be named. The reason is that of {@link ChangedRows.Unknown}.
   */
  public static CaptureSetup ofUncapturable(String reason) {
    return new CaptureSetup(
        List.of(),
        List.of("Every sync reads the whole table, because " + reason),
        List.of(),
        false);
  }
}
