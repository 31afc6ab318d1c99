package dev.lockstep.check;

import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Standing;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Every reason why a table may not pass although no row was found to differ: one method each. */
record Objections(Job job, Examination found) {
  private static final Duration DEFAULT_MAX_LAG = Duration.ofHours(26);

  List<Objection> all() {
    return Stream.of(lostTable(), unloadedFiles(), lateSync()).flatMap(Optional::stream).toList();
  }

  private Standing standing() {
    return found.intent().standing();
  }

  /** Old changes may be gone from their source, so no comparison would miss their rows. */
  private Optional<Objection> lostTable() {
    Standing standing = standing();
    if (standing.schema() == null && !standing.lost()) {
      return Optional.of(Objection.failure("The destination has no such table. Run sync."));
    } else if (!standing.lost()) {
      return Optional.empty();
    }
    String message = "The destination table %s since the last run.".formatted(standing.loss());
    if (standing.schema() == null || (standing.changesOnly() && !standing.filled())) {
      return Optional.of(new Objection(true, message));
    }
    job.report().warn(message);
    return Optional.empty();
  }

  private Optional<Objection> unloadedFiles() {
    List<Path> files = found.unloadedFiles();
    return files.stream()
        .findFirst()
        .map(
            first ->
                Objection.warning(
                    "No sync has loaded %s%s yet, such as %s.",
                    found.intent().source().origin().hasMore() ? "more than " : "",
                    Words.count(files.size(), "file"),
                    first));
  }

  private Optional<Objection> lateSync() {
    if (found.tally().pending() == 0 && found.unloadedFiles().isEmpty()) {
      return Optional.empty();
    }
    Options options = job.spec().options();
    Duration most = options.age(Option.MAX_LAG).orElse(DEFAULT_MAX_LAG);
    Optional<Instant> lastSync = job.table().records().lastSync();
    if (lastSync.filter(time -> time.plus(most).isAfter(Instant.now())).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        Objection.failure(
            "Changes are pending, and %s max_lag (%s). Run sync, or see in history why it fails.",
            lastSync
                .map(time -> IsoTime.format(time.truncatedTo(ChronoUnit.SECONDS)))
                .map(time -> "the last successful sync, at " + time + ", is older than")
                .orElse("the history has no successful sync within"),
            options.text(Option.MAX_LAG).orElse(DEFAULT_MAX_LAG.toHours() + "h")));
  }
}
