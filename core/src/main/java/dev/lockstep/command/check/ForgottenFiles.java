package dev.lockstep.command.check;

import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.pipeline.Option;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.Checksum;
import dev.lockstep.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Notices a destination that was restored together with its state. The table then matches its
 * checksum, and only the archive shows that more files had been loaded.
 */
final class ForgottenFiles {
  private ForgottenFiles() {}

  /** Describes the archived files whose rows the table lacks, if there are any. */
  static Optional<String> describe(TableContext context, DestinationStatus status) {
    Checksum checksum = status.state().checksum();
    if (!status.usesLedger()
        || !status.options().has(Option.ARCHIVE)
        || checksum == null
        || checksum.files() == null) {
      return Optional.empty();
    }
    List<SourceFile> ledger = context.table().stateStore().files();
    // Release 0.1.0 kept only the last file of each name in its ledger.
    if (ledger.stream().anyMatch(file -> file.batch() == SourceFile.UNORDERED)) {
      return Optional.empty();
    }
    List<Path> files =
        status
            .archive(context)
            .orElseThrow()
            .unlisted(ledger, context.recorder().currentResult(null).startedAt());
    return files.stream()
        .findFirst()
        .map(
            first ->
                "The archive has %s that the table was not loaded from, starting with %s. If the destination was restored from a backup, copy that file and all later ones back into the inbox, oldest first, with a sync after each. Otherwise move such files out of the archive."
                    .formatted(Words.count(files.size(), "file"), first));
  }
}
