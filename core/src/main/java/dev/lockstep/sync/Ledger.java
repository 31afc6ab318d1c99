package dev.lockstep.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.LoadedFiles;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.merge.Coverage;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Map;

/** What a run knows of a source of files that each load once. */
final class Ledger {
  private final Job job;
  private final Standing standing;
  private final LoadedFiles known;
  private final LoadedFiles loaded;
  private final boolean startsOver;

  /** A run that starts over reads every file that is there, whatever the ledger knows. */
  Ledger(Job job, Standing standing, boolean startsOver, LoadedFiles.Unlike unlike) {
    this.job = job;
    this.standing = standing;
    this.known = new LoadedFiles(job.table().records().files(), unlike);
    this.loaded = startsOver ? new LoadedFiles(Map.of(), unlike) : known;
    this.startsOver = startsOver;
  }

  /** The files to leave out. */
  LoadedFiles loaded() {
    return loaded;
  }

  /** Whether the rows that are read may be in the table already. */
  Coverage coverage(Plan plan) {
    List<SourceFile> files = plan.source().origin().entries();
    if (loaded().isEmpty()) {
      // What was loaded before has left the inbox, so an equal row is a second one.
      boolean allNew =
          (!known.isEmpty() || (archives() && standing.state().strategy() != null))
              && files.stream().noneMatch(known::has);
      return allNew && plan.key().isEmpty() ? Coverage.UNSEEN : Coverage.UNVOUCHED;
    }
    for (SourceFile file : files) {
      boolean rewritten = known.named(file.name()).isPresent() && !known.has(file) && !archives();
      if (rewritten && plan.key().isEmpty()) {
        // It may have grown; with a cursor, its old rows are recognised.
        if (plan.cursor() != null) {
          return Coverage.OVERLAPPING;
        }
        job.report()
            .warn(
                file.name()
                    + " was rewritten, so all its rows are appended. For a file that grows, set key or"
                    + " changes: false.");
      }
    }
    return Coverage.UNSEEN;
  }

  /** Says what a user with an archive would not expect. */
  void warn(SourceTable source) {
    if (!archives()) {
      return;
    }
    if (startsOver && !known.isEmpty()) {
      job.report().warn("Archived files are not read again. To reload them, copy them back.");
    }
    for (SourceFile file : source.origin().entries()) {
      if (loaded.has(file)) {
        job.report()
            .warn(file.name() + " came again with the same content; it is archived, not loaded.");
      }
    }
  }

  /** Adds the way out to a refusal that old files may have caused. */
  LockstepException explain(LockstepException failure, SourceTable source) {
    boolean rereads = startsOver && source.origin().entries().stream().anyMatch(known::has);
    return rereads && failure.kind() == LockstepException.Kind.REFUSED
        ? Errors.explain(
            failure,
            "Files that were loaded before are in this batch again; if the table has their rows, move them away.")
        : failure;
  }

  private boolean archives() {
    return standing.options().has(Option.ARCHIVE);
  }
}
