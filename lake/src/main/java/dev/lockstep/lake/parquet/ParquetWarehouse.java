package dev.lockstep.lake.parquet;

import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.format.Warehouse;
import dev.lockstep.lake.storage.Disk;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A folder of tables that are each a folder of Parquet files. */
record ParquetWarehouse(@Override Path root, DuckDbEngine engine) implements Warehouse {
  @Override
  public List<String> tables() {
    Stream<String> present =
        Disk.list(root).stream()
            .filter(Files::isDirectory)
            .map(Disk::name)
            .filter(name -> !name.startsWith(".") && !name.startsWith(TableVersion.OWN_FOLDER));
    Stream<String> swapping =
        Disk.list(root.resolve(TableVersion.OWN_FOLDER)).stream()
            .map(Disk::name)
            .filter(name -> new FolderSwap(root.resolve(name)).isHalfway());
    return Stream.concat(present, swapping).distinct().sorted().toList();
  }

  @Override
  public TableVersion load(String table) {
    FolderSwap swap = new FolderSwap(folder(table));
    return new ParquetFolder(engine, swap, swap.list());
  }

  @Override
  public boolean hasState(String table) {
    return Files.exists(folder(table).resolve(TableVersion.OWN_FOLDER).resolve(Listing.STATE));
  }

  @Override
  public long recover(String table) {
    return new FolderSwap(folder(table)).recover();
  }
}
