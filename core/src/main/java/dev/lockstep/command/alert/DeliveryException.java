package dev.lockstep.command.alert;

/**
 * A receiver did not confirm a request. To keep secrets out, this exception has no cause, and its
 * message quotes nothing.
 */
final class DeliveryException extends RuntimeException {
  DeliveryException(String message) {
    super(message);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
