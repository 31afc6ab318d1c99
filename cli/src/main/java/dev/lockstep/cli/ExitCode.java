package dev.lockstep.cli;

import dev.lockstep.LockstepException;
import dev.lockstep.RunResult;
import dev.lockstep.SyncResult;
import java.util.List;

/** The process's exit codes. When several apply, the first of 2, 1 and 4 wins. */
final class ExitCode {
  static final int DONE = 0;
  static final int FAILED = 1;
  static final int USAGE = 2;
  static final int LOCKED = 4;

  private ExitCode() {}

  static int of(LockstepException failure) {
    return switch (failure.kind()) {
      case USAGE -> USAGE;
      case LOCKED -> LOCKED;
      default -> FAILED;
    };
  }

  static int of(RunResult run) {
    return of(run.tables().stream().map(SyncResult::status).toList());
  }

  static int of(List<SyncResult.Status> tables) {
    if (tables.contains(SyncResult.Status.FAILED)) {
      return FAILED;
    }
    return tables.contains(SyncResult.Status.LOCKED) ? LOCKED : DONE;
  }
}
