package dev.lockstep.testing.world;

import java.util.Locale;

/** The unfriendly things that happen to an inbox and its table. {@link InboxWorld} plays them. */
enum InboxEvent {
  RENAME,
  MOVE,
  GROWTH,
  RESEND,
  SLOW_WRITER,
  HAND_EDIT,
  ROLLBACK,
  CORRECTED_OPTION,
  REUSED_NAME,
  REMOVAL;

  boolean isPossible(InboxSetup setup) {
    return switch (this) {
      case RENAME, MOVE, GROWTH, REMOVAL, CORRECTED_OPTION -> !setup.archives();
      case RESEND -> setup.archives();
      // Only there can Lockstep see that a file is open.
      case SLOW_WRITER -> System.getProperty("os.name").equals("Linux");
      case ROLLBACK -> !setup.keepsHistory();
      case HAND_EDIT, REUSED_NAME -> true;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
