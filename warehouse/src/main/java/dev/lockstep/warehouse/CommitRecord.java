package dev.lockstep.warehouse;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.state.CapturePosition;
import dev.lockstep.state.LastRead;
import dev.lockstep.state.StateFormat;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Json;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one commit stores. The parts that can grow large are in {@link SideTables}, which are
 * written first and named here.
 *
 * @param revision how many commits the table has had
 * @param ledger the side table that lists the loaded files
 * @param tombstones the side table of deleted keys
 */
record CommitRecord(
    long revision,
    TableState state,
    @Nullable String ledger,
    @Nullable String tombstones,
    @Nullable Chunks chunks) {
  static final CommitRecord NONE = new CommitRecord(0, TableState.NONE, null, null, null);

  /** The side tables that must stay. */
  Set<String> sideTables() {
    return Stream.of(ledger, tombstones, chunks == null ? null : chunks.table())
        .filter(Objects::nonNull)
        .collect(toSet());
  }

  Commits.Head toHead() {
    Json json =
        new Json()
            .put("revision", revision)
            .put("state", state.toJson())
            .put("ledger", ledger)
            .put("tombstones", tombstones);
    if (chunks != null) {
      json.put("load", chunks.table())
          .put(
              "chunks",
              chunks.committed().stream()
                  .map(range -> new Json().put("first", range.first()).put("last", range.last()))
                  .toList());
    }
    return new Commits.Head(UUID.randomUUID().toString(), state.formatVersion(), json.toString());
  }

  /**
   * Fails if the head has a newer format version, or is damaged.
   *
   * @param note is read only for a table with change capture, whose position it may move on
   */
  static CommitRecord of(Commits.Head head, Supplier<Note> note) {
    CommitRecord stored = parse(head);
    LastRead read = stored.state.lastRead();
    CapturePosition committed = read.capture();
    if (committed == null) {
      return stored;
    }
    TableState moved =
        stored.state.withLastRead(read.withCapture(note.get().moved(head, committed)));
    return new CommitRecord(
        stored.revision, moved, stored.ledger, stored.tombstones, stored.chunks);
  }

  private static CommitRecord parse(Commits.Head head) {
    StateFormat.checkFormat(head.formatVersion());
    return StateFormat.parseOrReportDamage(
        () -> {
          Json json = Json.parse(head.text());
          Json state =
              json.object("state")
                  .orElseThrow(() -> new IllegalArgumentException("it has no state"));
          return new CommitRecord(
              json.number("revision"),
              TableState.fromJson(state),
              json.textOrNull("ledger"),
              json.textOrNull("tombstones"),
              json.has("load") ? chunks(json) : null);
        },
        "Drop the _lockstep_state table that names this one");
  }

  private static Chunks chunks(Json json) {
    return new Chunks(
        json.text("load"),
        json.objects("chunks").stream()
            .map(range -> new Chunks.Range(range.number("first"), range.number("last")))
            .toList());
  }
}
