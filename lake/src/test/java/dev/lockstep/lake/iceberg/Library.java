package dev.lockstep.lake.iceberg;

import dev.lockstep.lake.table.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Writes to a lake's table with iceberg-core, where PyIceberg cannot. */
record Library(Lake lake) {
  void change(Consumer<Table> work) {
    try (JdbcCatalog catalog =
        new JdbcCatalog(
            unused -> new StorageFileIo(location -> Path.of(location.replaceFirst("^file://", ""))),
            null,
            true)) {
      catalog.initialize(
          "default",
          Map.of(
              "uri",
              "jdbc:sqlite:" + lake.root().resolve("catalog.db"),
              "warehouse",
              lake.root().toString()));
      work.accept(catalog.loadTable(TableIdentifier.of("default", "t")));
    }
  }

  void upgradeToVersion3() {
    change(table -> table.updateProperties().set("format-version", "3").commit());
  }

  /** The current data files, oldest first. */
  static List<FileScanTask> tasks(Table table) {
    List<FileScanTask> tasks = new ArrayList<>();
    try (CloseableIterable<FileScanTask> planned = table.newScan().planFiles()) {
      planned.forEach(tasks::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    tasks.sort(Comparator.comparing(task -> task.file().dataSequenceNumber()));
    return tasks;
  }

  /** Deletes one position from each of the oldest data files, by one delete file for them all. */
  void deleteFromOldest(int files, int position) {
    change(
        table -> {
          List<String> paths =
              tasks(table).stream()
                  .limit(files)
                  .map(task -> task.file().location())
                  .sorted()
                  .toList();
          Path file = lake.folder().resolve("data/deletes-" + files + "-" + position + ".parquet");
          lake.python(
              """
          paths = sorted("%s".split(","))
          schema = pa.schema([
              pa.field("file_path", pa.string(), False, {"PARQUET:field_id": "2147483546"}),
              pa.field("pos", pa.int64(), False, {"PARQUET:field_id": "2147483545"})])
          pq.write_table(pa.table([paths, [%s] * len(paths)], schema=schema), "%s")
          """
                  .formatted(String.join(",", paths), position, file));
          FileMetadata.Builder deletes =
              FileMetadata.deleteFileBuilder(table.spec())
                  .ofPositionDeletes()
                  .withPartition(tasks(table).get(0).partition())
                  .withPath("file://" + file)
                  .withFileSizeInBytes(file.toFile().length())
                  .withRecordCount(files);
          table
              .newRowDelta()
              .addDeletes(
                  (files == 1 ? deletes.withReferencedDataFile(paths.get(0)) : deletes).build())
              .commit();
        });
  }

  /** Deletes one position from every data file, by deletion vectors in one Puffin file. */
  void deleteByVectors(int position) {
    change(
        table -> {
          BaseDVFileWriter writer =
              new BaseDVFileWriter(
                  OutputFileFactory.builderFor(table, 1, 1).format(FileFormat.PUFFIN).build(),
                  path -> null);
          try (writer) {
            tasks(table)
                .forEach(
                    task ->
                        writer.delete(
                            task.file().location(), position, task.spec(), task.partition()));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          RowDelta delta = table.newRowDelta();
          writer.result().deleteFiles().forEach(delta::addDeletes);
          delta.commit();
        });
  }

  /** The formats of the delete files that the current snapshot lists, in use or not. */
  List<FileFormat> deleteFiles() {
    List<FileFormat> formats = new ArrayList<>();
    change(
        table -> {
          for (ManifestFile manifest : table.currentSnapshot().deleteManifests(table.io())) {
            try (CloseableIterable<DeleteFile> files =
                ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
              files.forEach(file -> formats.add(file.format()));
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        });
    return formats;
  }
}
