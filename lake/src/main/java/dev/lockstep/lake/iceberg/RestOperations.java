package dev.lockstep.lake.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/**
 * Loads and commits one table of a REST catalog. The catalog applies a commit to whatever the table
 * has become, unless a requirement fails, and the library requires only what a commit itself
 * changes. Here every commit requires all that it was computed from. Not thread-safe.
 */
final class RestOperations implements TableOperations {
  private static final String PLANNING = "scan-planning-mode";

  private final RestSession session;
  private final TableIdentifier table;
  private final FileIO io;
  private final List<MetadataUpdate> definition;
  private @Nullable TableMetadata current;

  private RestOperations(
      RestSession session,
      TableIdentifier table,
      FileIO io,
      List<MetadataUpdate> definition,
      @Nullable TableMetadata current) {
    this.session = session;
    this.table = table;
    this.io = io;
    this.definition = definition;
    this.current = current;
  }

  /** Throws {@link NoSuchTableException} if there is none. */
  static RestOperations load(RestSession session, TableIdentifier table, FileIO io) {
    RestOperations operations = new RestOperations(session, table, io, List.of(), null);
    operations.refresh();
    return operations;
  }

  /** For a table that the catalog has only staged, and so must be told of again in its commit. */
  static RestOperations create(
      RestSession session, TableIdentifier table, FileIO io, TableMetadata staged) {
    return new RestOperations(
        session,
        table,
        io,
        List.of(
            new MetadataUpdate.AssignUUID(staged.uuid()),
            new MetadataUpdate.UpgradeFormatVersion(staged.formatVersion()),
            new MetadataUpdate.AddSchema(staged.schema()),
            new MetadataUpdate.SetCurrentSchema(-1),
            new MetadataUpdate.AddPartitionSpec(staged.spec()),
            new MetadataUpdate.SetDefaultPartitionSpec(-1),
            new MetadataUpdate.AddSortOrder(staged.sortOrder()),
            new MetadataUpdate.SetDefaultSortOrder(-1),
            new MetadataUpdate.SetLocation(staged.location()),
            new MetadataUpdate.SetProperties(staged.properties())),
        null);
  }

  @Override
  public @Nullable TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    LoadTableResponse reply;
    try {
      reply =
          session.get(
              session.paths().table(table), Map.of("snapshots", "all"), LoadTableResponse.class);
    } catch (RestRefusal e) {
      throw e.meansAbsent()
          ? new NoSuchTableException("%s", table)
          : e.worded(
              session.subject(), "load the table " + table, "Check the table in the catalog.");
    }
    if ("server"
        .equalsIgnoreCase(reply.config().getOrDefault(PLANNING, session.config().get(PLANNING)))) {
      throw Errors.refused(
          "The catalog plans the scans of the table %s itself (%s), and may so withhold rows, whereas Lockstep reads a table's files. Use another tool for this table.",
          table, PLANNING);
    }
    TableMetadata found = reply.tableMetadata();
    // As in the library, whose expiry would otherwise delete all files that the other table lacks.
    if (current != null && !Objects.equals(current.uuid(), found.uuid())) {
      throw new IllegalStateException("Another table has taken the name " + table);
    }
    current = found;
    return found;
  }

  /**
   * A failure does not say whether the commit landed: even a conflict may be with itself. The
   * journal finds that out for a commit with state, and this method for an expiry, which has none.
   */
  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next) {
    try {
      send(base, next);
    } catch (LockstepException e) {
      List<Long> expired =
          next.changes().stream()
              .flatMap(
                  update ->
                      update instanceof MetadataUpdate.RemoveSnapshots removal
                          ? removal.snapshotIds().stream()
                          : Stream.empty())
              .toList();
      if (expired.isEmpty() || !areGone(expired)) {
        throw e;
      }
    }
  }

  private boolean areGone(List<Long> snapshots) {
    try {
      return refresh().snapshots().stream()
          .map(Snapshot::snapshotId)
          .noneMatch(snapshots::contains);
    } catch (NoSuchTableException | IllegalStateException droppedOrReplaced) {
      return false;
    }
  }

  private void send(@Nullable TableMetadata base, TableMetadata next) {
    List<MetadataUpdate> updates =
        Stream.concat(definition.stream(), next.changes().stream()).toList();
    List<UpdateRequirement> requirements =
        base == null ? UpdateRequirements.forCreateTable(updates) : unchangedSince(base);
    try {
      current =
          session
              .post(
                  session.paths().table(table),
                  new UpdateTableRequest(requirements, updates),
                  LoadTableResponse.class)
              .tableMetadata();
    } catch (RestRefusal e) {
      throw e.meansConflict() || e.meansAbsent()
          ? e.overtaken()
          : e.worded(
              session.subject(), "commit to the table " + table, "Check the table in the catalog.");
    }
  }

  /** All that the protocol can require. Properties, and so the state, are not among it. */
  private static List<UpdateRequirement> unchangedSince(TableMetadata base) {
    List<UpdateRequirement> requirements =
        new ArrayList<>(
            List.of(
                new UpdateRequirement.AssertTableUUID(base.uuid()),
                new UpdateRequirement.AssertCurrentSchemaID(base.currentSchemaId()),
                new UpdateRequirement.AssertLastAssignedFieldId(base.lastColumnId()),
                new UpdateRequirement.AssertDefaultSpecID(base.defaultSpecId())));
    base.refs()
        .forEach(
            (name, ref) ->
                requirements.add(
                    new UpdateRequirement.AssertRefSnapshotID(name, ref.snapshotId())));
    if (base.ref(SnapshotRef.MAIN_BRANCH) == null) {
      requirements.add(new UpdateRequirement.AssertRefSnapshotID(SnapshotRef.MAIN_BRANCH, null));
    }
    return requirements;
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    TableMetadata metadata = requireNonNull(current);
    String usual = RESTUtil.stripTrailingSlash(metadata.location()) + "/metadata";
    return RESTUtil.stripTrailingSlash(
            metadata.property(TableProperties.WRITE_METADATA_LOCATION, usual))
        + "/"
        + fileName;
  }

  @Override
  public LocationProvider locationProvider() {
    TableMetadata metadata = requireNonNull(current);
    return LocationProviders.locationsFor(metadata.location(), metadata.properties());
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return new RestOperations(session, table, io, definition, uncommitted);
  }
}
