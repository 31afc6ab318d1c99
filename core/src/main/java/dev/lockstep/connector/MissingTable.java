package dev.lockstep.connector;

import dev.lockstep.LockstepException;
import java.util.Locale;

/** The refusal of a source that has no table of the given name, which a caller may expect. */
public final class MissingTable {
  private static final class Cause extends RuntimeException {
    Cause() {
      super("no such table", null, false, false);
    }
  }

  private MissingTable() {}

  @SuppressWarnings("AnnotateFormatMethod")
  public static LockstepException failure(String format, Object... parts) {
    return new LockstepException(
        LockstepException.Kind.REFUSED, String.format(Locale.ROOT, format, parts), new Cause());
  }

  public static boolean isCauseOf(LockstepException failure) {
    return failure.getCause() instanceof Cause;
  }
}
