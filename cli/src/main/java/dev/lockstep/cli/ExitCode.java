package dev.lockstep.cli;

import dev.lockstep.CheckResult;
import dev.lockstep.DiffResult;
import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import java.util.List;
import java.util.stream.Stream;

/** The process's exit codes. When several apply, the first of 2, 1, 3 and 4 wins. */
final class ExitCode {
  static final int DONE = 0;
  static final int FAILED = 1;
  static final int USAGE = 2;
  static final int DIFFERS = 3;
  static final int LOCKED = 4;

  private ExitCode() {}

  static int of(LockstepException failure) {
    return switch (failure.kind()) {
      case USAGE -> USAGE;
      case LOCKED -> LOCKED;
      default -> FAILED;
    };
  }

  static int ofRuns(List<SyncResult> tables) {
    return of(tables.stream().map(SyncResult::status).toList());
  }

  static int of(List<SyncResult.Status> tables) {
    return first(
        tables.stream()
            .map(
                status ->
                    switch (status) {
                      case OK -> DONE;
                      case FAILED -> FAILED;
                      case LOCKED -> LOCKED;
                    })
            .toList());
  }

  static int of(CheckResult check) {
    return first(
        check.tables().stream()
            .map(
                table ->
                    switch (table.verdict()) {
                      case PASS, WARN -> DONE;
                      case FAIL -> DIFFERS;
                      case ERROR -> table.locked() ? LOCKED : FAILED;
                    })
            .toList());
  }

  static int of(DiffResult diff) {
    return first(
        diff.tables().stream()
            .map(
                table ->
                    switch (table.verdict()) {
                      case EQUAL -> DONE;
                      case DIFFERENT, MISSING_IN_SOURCE, MISSING_IN_DESTINATION -> DIFFERS;
                      case ERROR -> table.locked() ? LOCKED : FAILED;
                    })
            .toList());
  }

  /** Returns the code with the highest priority. */
  static int first(List<Integer> codes) {
    return Stream.of(USAGE, FAILED, DIFFERS, LOCKED)
        .filter(codes::contains)
        .findFirst()
        .orElse(DONE);
  }
}
