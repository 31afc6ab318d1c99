package dev.lockstep.read;

import dev.lockstep.Finding;

/** The result of one {@link Preflight} check. */
public record PreflightFinding(
    @Override Check check, @Override Level level, @Override long count, @Override String message)
    implements Finding {
  public static Finding ok(Check check, String message) {
    return new PreflightFinding(check, Level.OK, 0, message);
  }

  public static Finding warning(Check check, long count, String message) {
    return new PreflightFinding(check, Level.WARNING, count, message);
  }

  public static Finding error(Check check, long count, String message) {
    return new PreflightFinding(check, Level.ERROR, count, message);
  }
}
