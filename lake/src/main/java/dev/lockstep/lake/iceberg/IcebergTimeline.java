package dev.lockstep.lake.iceberg;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.Snapshots;
import dev.lockstep.connector.Upkeep;
import dev.lockstep.lake.format.Draft;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.format.Timeline;
import dev.lockstep.lake.storage.Storage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * An Iceberg table's snapshots.
 *
 * @param live the same table, free to commit on top of other writers
 */
record IcebergTimeline(IcebergVersion latest, Table live, StorageIo io, String place)
    implements Timeline {
  /** The entry of a snapshot's summary that names the run. */
  static final String RUN_ID = "lockstep.run-id";

  @Override
  public List<Snapshots.Entry> list(int limit) {
    List<Snapshots.Entry> entries = new ArrayList<>();
    for (Snapshot snapshot : latest.table().snapshots()) {
      entries.add(
          new Snapshots.Entry(
              Long.toString(snapshot.snapshotId()),
              Instant.ofEpochMilli(snapshot.timestampMillis()),
              StateSnapshot.is(snapshot) ? "state" : requireNonNullElse(snapshot.operation(), ""),
              snapshot.summary() == null ? null : snapshot.summary().get(RUN_ID)));
    }
    Collections.reverse(entries);
    return entries.stream()
        .sorted(Comparator.comparing(Snapshots.Entry::committedAt).reversed())
        .limit(limit)
        .toList();
  }

  @Override
  public Optional<String> idAt(Instant time) {
    return Optional.ofNullable(
            SnapshotUtil.nullableSnapshotIdAsOfTime(latest.table(), time.toEpochMilli()))
        .map(String::valueOf);
  }

  @Override
  public Optional<TableVersion> at(String id) {
    return StreamSupport.stream(latest.table().snapshots().spliterator(), false)
        .filter(snapshot -> Long.toString(snapshot.snapshotId()).equals(id))
        .findFirst()
        .map(snapshot -> new IcebergVersion(latest, snapshot));
  }

  /** The library keeps what tags and branches name, and the table's own minimum of snapshots. */
  @Override
  public Upkeep expire(Instant before) {
    Table table = latest.table();
    long kept = before.toEpochMilli();
    // After a rollback, a snapshot is current from later than it was made.
    Long then = SnapshotUtil.nullableSnapshotIdAsOfTime(table, kept);
    for (HistoryEntry entry : table.history()) {
      Snapshot snapshot = table.snapshot(entry.snapshotId());
      if (snapshot != null
          && (entry.timestampMillis() > before.toEpochMilli()
              || Objects.equals(then, entry.snapshotId()))) {
        kept = Math.min(kept, snapshot.timestampMillis());
      }
    }
    long olderThan = kept;
    return IcebergFailures.guard(
        place,
        () -> {
          AtomicLong deleted = new AtomicLong();
          ExpireSnapshots expiry =
              live.expireSnapshots()
                  .expireOlderThan(olderThan)
                  .deleteWith(
                      location ->
                          deleted.addAndGet(
                              isOwn(location) && Storage.delete(io.path(location)) ? 1 : 0));
          List<Snapshot> expired = expiry.apply();
          // Given ids, the library deletes every file that no kept snapshot reaches. Otherwise a
          // replaced file would stay until the snapshot that replaced it had expired as well.
          expired.forEach(snapshot -> expiry.expireSnapshotId(snapshot.snapshotId()));
          if (!expired.isEmpty()) {
            try {
              expiry.commit();
            } catch (CommitFailedException e) {
              throw Draft.overtaken();
            }
          }
          return new Upkeep(0, 0, expired.size(), deleted.get());
        });
  }

  /** A file that was added to the table from elsewhere is still its owner's. */
  private boolean isOwn(String location) {
    Map<String, String> properties = live.properties();
    return Stream.of(
            live.location(),
            properties.get(TableProperties.WRITE_DATA_LOCATION),
            properties.get(TableProperties.WRITE_METADATA_LOCATION))
        .filter(Objects::nonNull)
        .anyMatch(folder -> io.path(location).normalize().startsWith(io.path(folder).normalize()));
  }
}
