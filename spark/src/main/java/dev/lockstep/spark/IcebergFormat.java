package dev.lockstep.spark;

import dev.lockstep.lake.format.AdoptedFiles;
import dev.lockstep.lake.format.PendingCommit;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.iceberg.IcebergExternalWrite;
import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.spark.SparkTableProperties;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Gives Spark access to an Iceberg table through a copy of its metadata in the scratch folder. */
final class IcebergFormat implements SparkTableFormat {
  private final SparkEngine engine;

  IcebergFormat(SparkEngine engine) {
    this.engine = engine;
    engine
        .spark()
        .conf()
        .set("spark.sql.catalog." + IcebergCopyCatalog.NAME, IcebergCopyCatalog.class.getName());
    // With write-audit-publish settings, the write would not reach the main branch.
    List.of("spark.wap.id", "spark.wap.branch").forEach(engine.spark().conf()::unset);
  }

  @Override
  public Dataset<Row> rows(TableVersion version) {
    return rows(register(table(IcebergExternalWrite.metadata(version))));
  }

  private Dataset<Row> rows(String name) {
    Dataset<Row> table = engine.spark().table(name);
    return SparkTableFormat.withRowAddress(
        table,
        table.metadataColumn(MetadataColumns.FILE_PATH.name()),
        table.metadataColumn(MetadataColumns.ROW_POSITION.name()));
  }

  private Table table(TableMetadata metadata) {
    String folder = engine.folder().next();
    return new BaseTable(
        new PrivateOperations(metadata, folder, new HadoopFileIO(engine.folder().hadoop())),
        folder);
  }

  private String register(Table table) {
    return ((IcebergCopyCatalog)
            engine.spark().sessionState().catalogManager().catalog(IcebergCopyCatalog.NAME))
        .add(table);
  }

  @Override
  public Copy copy(PendingCommit pendingCommit) {
    IcebergExternalWrite externalWrite = new IcebergExternalWrite(pendingCommit);
    TableMetadata.Builder metadata =
        TableMetadata.buildFrom(externalWrite.metadata())
            .setProperties(
                Map.of(
                    TableProperties.WRITE_DATA_LOCATION, externalWrite.newFolder(),
                    TableProperties.OBJECT_STORE_ENABLED, "false",
                    TableProperties.DEFAULT_FILE_FORMAT, "parquet",
                    TableProperties.DELETE_DEFAULT_FILE_FORMAT, "parquet",
                    TableProperties.DELETE_GRANULARITY, "file",
                    TableProperties.MANIFEST_MERGE_ENABLED, "false",
                    TableProperties.MERGE_MODE,
                        pendingCommit.deleteMode() == PendingCommit.DeleteMode.MERGE_ON_READ
                            ? "merge-on-read"
                            : "copy-on-write"))
            .removeProperties(
                Set.of(
                    TableProperties.WRITE_LOCATION_PROVIDER_IMPL,
                    SparkTableProperties.WRITE_ACCEPT_ANY_SCHEMA));
    if (pendingCommit.requiresRewrite()) {
      metadata.removeRef(SnapshotRef.MAIN_BRANCH);
    }
    Table table = table(metadata.build());
    String name = register(table);
    Snapshot before = table.currentSnapshot();
    return new Copy() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public boolean sorts() {
        return table.sortOrder().isSorted();
      }

      @Override
      public Dataset<Row> rows() {
        return IcebergFormat.this.rows(name);
      }

      @Override
      public AdoptedFiles handOver() {
        Snapshot written = table.currentSnapshot();
        if (written == null
            || !Objects.equals(written.parentId(), before == null ? null : before.snapshotId())) {
          throw Errors.failed(
              "Spark's write did not produce exactly one snapshot, so nothing was"
                  + " committed. Run again without other Spark extensions.");
        }
        return externalWrite.adopt(SnapshotChanges.builderFor(table).build());
      }
    };
  }

  /** Table operations whose commits go to the scratch folder, and never to a catalog. */
  private static final class PrivateOperations implements TableOperations {
    private final String folder;
    private final FileIO io;
    private volatile TableMetadata current;

    PrivateOperations(TableMetadata metadata, String folder, FileIO io) {
      this.folder = folder;
      this.io = io;
      this.current = metadata.metadataFileLocation() == null ? saved(metadata) : metadata;
    }

    /**
     * Saves the metadata to a file, because executors read from it what their serialized copy of
     * the table lacks.
     */
    private TableMetadata saved(TableMetadata metadata) {
      String file = metadataFileLocation(UUID.randomUUID() + ".metadata.json");
      TableMetadataParser.write(metadata, io.newOutputFile(file));
      return TableMetadataParser.read(io, file);
    }

    @Override
    public TableMetadata current() {
      return current;
    }

    @Override
    public TableMetadata refresh() {
      return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
      current = saved(next);
    }

    @Override
    public FileIO io() {
      return io;
    }

    @Override
    public String metadataFileLocation(String name) {
      return folder + "/" + name;
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(current.location(), current.properties());
    }
  }
}
