package dev.lockstep;

import dev.lockstep.text.Message;
import dev.lockstep.text.Secrets;
import org.jspecify.annotations.Nullable;

/** Anything that Lockstep refuses or cannot do. The message gives the cause and the next step. */
public final class LockstepException extends RuntimeException {
  /** The category of the failure. Later releases may add kinds. */
  public enum Kind {
    /** The pipeline file or an option is wrong; nothing ran. */
    USAGE,
    /** The data, a schema or the stored state does not allow the job. */
    REFUSED,
    /** An engine or the file system failed. */
    FAILED,
    /** A connection failed, or a transaction conflicted with another. Trying again may work. */
    TRANSIENT,
    /** Another process holds the table's lock or the database file. */
    LOCKED
  }

  private final Kind kind;
  private final String redactedMessage;

  public LockstepException(Kind kind, String message, @Nullable Throwable cause) {
    this(kind, Message.of(message).map(Secrets::mask), cause);
  }

  private LockstepException(Kind kind, Message message, @Nullable Throwable cause) {
    super(message.full(), cause);
    this.kind = kind;
    this.redactedMessage = message.redacted();
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** The message without row values other than keys, for a log that others may read. */
  public String getRedactedMessage() {
    return redactedMessage;
  }
}
