package dev.lockstep.lake.stores;

import dev.lockstep.text.Secrets;

/** Why a request to a store did not succeed. Its message holds no secret. */
public final class StoreFailure extends RuntimeException {
  /** What follows from it. */
  public enum Kind {
    /** There is no such object. */
    MISSING,
    /** The request's condition did not hold. */
    UNMET,
    /** It may or may not have been carried out, and may work another time. */
    UNSURE,
    /** The credentials are wrong or absent, or do not allow it. */
    DENIED,
    NO_BUCKET,
    REFUSED;

    /** What an HTTP status means, where the service's own code says no more. */
    public static Kind of(int status) {
      return switch (status) {
        case 401, 403 -> DENIED;
        case 404 -> MISSING;
        case 412 -> UNMET;
        case 408, 429, 500, 502, 503, 504 -> UNSURE;
        default -> REFUSED;
      };
    }
  }

  private final Kind kind;

  public StoreFailure(Kind kind, String reason) {
    super(Secrets.mask(reason));
    this.kind = kind;
  }

  /** A request that got no whole answer. */
  public static StoreFailure unanswered(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return new StoreFailure(Kind.UNSURE, cause.toString().lines().findFirst().orElse(""));
  }

  public Kind kind() {
    return kind;
  }
}
