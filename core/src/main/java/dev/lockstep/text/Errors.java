package dev.lockstep.text;

import dev.lockstep.LockstepException;
import java.util.Locale;

/** Makes a {@link LockstepException} of each common kind from a format string. */
public final class Errors {
  private Errors() {}

  @SuppressWarnings("AnnotateFormatMethod")
  private static LockstepException of(LockstepException.Kind kind, String format, Object[] parts) {
    return new LockstepException(kind, String.format(Locale.ROOT, format, parts), null);
  }

  public static LockstepException usage(String format, Object... parts) {
    return of(LockstepException.Kind.USAGE, format, parts);
  }

  public static LockstepException refused(String format, Object... parts) {
    return of(LockstepException.Kind.REFUSED, format, parts);
  }

  public static LockstepException failed(String format, Object... parts) {
    return of(LockstepException.Kind.FAILED, format, parts);
  }

  /** Creates a transient failure, for which a retry may succeed. */
  public static LockstepException retryable(String format, Object... parts) {
    return of(LockstepException.Kind.TRANSIENT, format, parts);
  }

  public static LockstepException locked(String format, Object... parts) {
    return of(LockstepException.Kind.LOCKED, format, parts);
  }

  /** The same failure, with a sentence added. */
  public static LockstepException withDetail(LockstepException cause, String sentence) {
    return new LockstepException(cause.kind(), Message.of(cause) + " " + sentence, cause);
  }
}
