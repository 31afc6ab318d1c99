package dev.lockstep.report;

/** A receiver did not confirm. It has no cause, and its message is free of secrets. */
final class Undelivered extends RuntimeException {
  Undelivered(String message) {
    super(message);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
