package dev.lockstep.plan;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Delivery;
import dev.lockstep.connector.LoadedFiles;
import dev.lockstep.connector.LoadedFiles.Precedence;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.connector.SourceFile.State;
import dev.lockstep.connector.SourceFile.Status;
import dev.lockstep.connector.SourceTable;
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

/** What a run knows of a source of files that each load once, and which it must read again. */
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
          Option.SHEET);

  /** With these, what a key's row becomes can depend on more than one of its records. */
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

  /** A run that starts over reads every file that is there, in the ledger's order. */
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
            .map(this::withTodaysReading)
            .map(file -> startsOver ? file.withStates(this::startingOver) : file)
            .toList();
    return new LoadedFiles(entries, precedence(), reading, !options.has(Option.SCOPE));
  }

  private State startingOver(State state) {
    if (!status.hasRows()) {
      return State.PENDING;
    }
    return state == State.LOADED ? State.STALE : state;
  }

  private SourceFile withTodaysReading(SourceFile file) {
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

  /** A file that loaded without an encoding is valid UTF-8, so one set later is for other files. */
  private Map<String, String> readingFor(SourceFile file) {
    Map<String, String> own = new TreeMap<>(reading);
    if (file.reading() != null && !file.reading().containsKey(Option.ENCODING.toString())) {
      own.remove(Option.ENCODING.toString());
    }
    return own;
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

  /** Whether a ledger is the stored one, so that it need not be written. */
  boolean isStored(List<SourceFile> files) {
    return new HashSet<>(stored).equals(new HashSet<>(files));
  }

  /** Whether the rows that are read may be in the table already. */
  Coverage coverage(TableMapping mapping) {
    boolean keyless = mapping.key().isEmpty();
    return switch (mapping.source().files().delivery().kind()) {
      case REWRITTEN -> startsOver ? Coverage.FROM_CURSOR_UNVERIFIED : Coverage.OVERLAPPING;
      case AGAIN, CORRECTED ->
          startsOver || keyless ? Coverage.FROM_CURSOR_UNVERIFIED : Coverage.OVERLAPPING;
      case NEW -> {
        // What was loaded before has left the inbox, so an equal row is a second one.
        boolean wasFed = !stored.isEmpty() || (archives() && status.state().strategy() != null);
        boolean declaredNew = options.has(Option.CHANGES) && !status.wasSynced();
        yield (keyless ? wasFed || declaredNew : !stored.isEmpty() && !startsOver)
            ? Coverage.NEW_FILES
            : Coverage.FROM_CURSOR_UNVERIFIED;
      }
    };
  }

  /** Says which rows stay as they are, although their files would have been read again. */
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

  /** Adds the way out to a refusal that old files may have caused. */
  LockstepException explain(LockstepException failure, SourceTable source) {
    Delivery delivery = source.files().delivery();
    boolean rereads = delivery.kind() != Delivery.Kind.REWRITTEN && !delivery.earlier().isEmpty();
    return rereads && failure.kind() == LockstepException.Kind.REFUSED
        ? Errors.withDetail(
            failure,
            "Files that were loaded before are in this batch again; if the table has their rows, move them away.")
        : failure;
  }

  private boolean archives() {
    return options.has(Option.ARCHIVE);
  }
}
