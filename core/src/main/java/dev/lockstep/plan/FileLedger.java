package dev.lockstep.plan;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.connector.ledger.Delivery;
import dev.lockstep.connector.ledger.LoadedFiles;
import dev.lockstep.connector.ledger.LoadedFiles.Precedence;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.connector.ledger.SourceFile.State;
import dev.lockstep.connector.ledger.SourceFile.Status;
import dev.lockstep.merge.Coverage;
import dev.lockstep.pipeline.AbsentFields;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Errors;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Decides which files must be read again, given the ledger (the saved list of loaded files) and the
 * current options.
 */
final class FileLedger {
  private static final List<Option> READING =
      List.of(
          Option.DELIMITER,
          Option.QUOTE,
          Option.ESCAPE,
          Option.ENCODING,
          Option.DECIMAL_MARK,
          Option.DATE_FORMAT,
          Option.HEADER_ROW,
          Option.FOOTER,
          Option.SHEET);

  /** With these options, a key's final row can depend on more than one of its change records. */
  private static final List<Option> OF_EACH_RECORD =
      List.of(
          Option.WHERE,
          Option.INITIAL_VALUE,
          Option.UPDATE_WHEN,
          Option.MERGE_UPDATE_COLUMNS,
          Option.MERGE_EXCLUDE_COLUMNS);

  private final TableContext context;
  private final DestinationStatus status;
  private final Options options;
  private final List<SourceFile> stored;
  private final Map<String, String> reading = new TreeMap<>();
  private final boolean startsOver;

  /**
   * If {@code startsOver} is true, every file in the inbox is read again, in the ledger's order.
   */
  FileLedger(TableContext context, DestinationStatus status, boolean startsOver) {
    this.context = context;
    this.status = status;
    this.options = status.options();
    this.stored = context.table().stateStore().files();
    this.startsOver = startsOver;
    READING.forEach(
        option -> options.text(option).ifPresent(value -> reading.put(option.toString(), value)));
  }

  LoadedFiles loaded() {
    boolean emptied = startsOver && !status.hasRows();
    List<SourceFile> entries =
        stored.stream()
            .filter(file -> !emptied || file.status() != Status.REPLACED)
            .map(this::withCurrentReading)
            .map(file -> startsOver ? file.withStates(this::startingOver) : file)
            .toList();
    return new LoadedFiles(entries, precedence(), reading, status.mode().savesProgress());
  }

  private State startingOver(State state) {
    if (!status.hasRows()) {
      return State.PENDING;
    }
    return state == State.LOADED ? State.STALE : state;
  }

  private SourceFile withCurrentReading(SourceFile file) {
    return wasMisread(file)
        ? file.withReading(readingFor(file))
            .withStates(state -> state == State.PENDING ? state : State.MISREAD)
        : file;
  }

  private boolean wasMisread(SourceFile file) {
    return file.reading() != null
        && file.status() != Status.REPLACED
        && !file.reading().equals(readingFor(file));
  }

  /**
   * Returns the reading options for a loaded file. If it loaded without an encoding it is valid
   * UTF-8, so an encoding that was set later is meant for other files.
   */
  private Map<String, String> readingFor(SourceFile file) {
    Map<String, String> forFile = new TreeMap<>(reading);
    if (file.reading() != null && !file.reading().containsKey(Option.ENCODING.toString())) {
      forFile.remove(Option.ENCODING.toString());
    }
    return forFile;
  }

  private Precedence precedence() {
    boolean appends = status.strategy() == Strategy.APPEND;
    if (options.has(Option.VERSION)) {
      return Precedence.VERSION;
    } else if (appends
        && !options.has(Option.KEY)
        && (status.schema() == null || status.storedKey(context).isEmpty())) {
      return Precedence.KEYLESS;
    } else if (OF_EACH_RECORD.stream().anyMatch(options::has)
        || options.onBadValue() == OnBadValue.QUARANTINE
        || options.absentFields().equals(Optional.of(AbsentFields.KEEP))
        || (appends && options.has(Option.DELETE_WHEN))) {
      return Precedence.EACH_IN_TURN;
    }
    return appends ? Precedence.FIRST_BATCH : Precedence.LAST_BATCH;
  }

  /** Whether these entries equal the saved ledger, which then need not be written. */
  boolean isStored(List<SourceFile> files) {
    return new HashSet<>(stored).equals(new HashSet<>(files));
  }

  /** Returns the coverage of the read, which says whether its rows may already be in the table. */
  Coverage coverage(TableMapping mapping) {
    boolean keyless = mapping.key().isEmpty();
    return switch (mapping.source().files().delivery().kind()) {
      case REWRITTEN -> startsOver ? Coverage.FROM_CURSOR_UNVERIFIED : Coverage.OVERLAPPING;
      case AGAIN, CORRECTED ->
          startsOver || keyless ? Coverage.FROM_CURSOR_UNVERIFIED : Coverage.OVERLAPPING;
      case NEW -> {
        // Without a key, a row that equals one from an earlier file is a separate row.
        boolean loadedBefore =
            !stored.isEmpty() || (archives() && status.state().strategy() != null);
        boolean declaredNew = options.has(Option.CHANGES) && !status.wasSynced();
        yield (keyless ? loadedBefore || declaredNew : !stored.isEmpty() && !startsOver)
            ? Coverage.NEW_FILES
            : Coverage.FROM_CURSOR_UNVERIFIED;
      }
    };
  }

  /** Warns about files that should be read again but are no longer in the inbox. */
  void warn(SourceTable source) {
    if (startsOver && archives() && !stored.isEmpty()) {
      context.recorder().warn("Archived files are not read again. To reload them, copy them back.");
    } else if (stored.stream().anyMatch(this::wasMisread)) {
      Stream<SourceFile> next = source.files().delivery().ledger().stream();
      next.filter(file -> file.has(State.MISREAD) && file.status() != Status.PRESENT)
          .findFirst()
          .ifPresent(
              file ->
                  context
                      .recorder()
                      .warn(
                          "Files such as %s were loaded with other reading options, and have left the inbox. If those options were wrong, copy the files back."
                              .formatted(file.name())));
    }
  }

  /** Adds advice to an error that may have been caused by reading loaded files again. */
  LockstepException explain(LockstepException failure, SourceTable source) {
    Delivery delivery = source.files().delivery();
    boolean rereads = delivery.kind() != Delivery.Kind.REWRITTEN && !delivery.earlier().isEmpty();
    return rereads && failure.kind() == LockstepException.Kind.REFUSED
        ? Errors.withDetail(
            failure,
            "This batch includes files that were loaded before. If the table already has"
                + " their rows, move them away.")
        : failure;
  }

  private boolean archives() {
    return options.has(Option.ARCHIVE);
  }
}
