package dev.lockstep.lake.files;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Dialect;
import dev.lockstep.lake.format.Footer;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;

/** Parquet files as one relation. */
record ParquetFiles(DuckDbEngine engine, List<DataFile> files) {
  String relation() {
    DataFile first = files.get(0);
    List<Column> stored = describe(first);
    List<String> columns = columns(first, stored);
    for (DataFile file : files.subList(1, files.size())) {
      SameColumns.require(first, columns, file, columns(file, describe(file)));
    }
    refuseLongDecimals();
    Dialect dialect = engine.dialect();
    List<String> own = Columns.names(stored);
    List<String> list = Sql.each(own, dialect::quote);
    for (String column : PartitionFolders.columns(first, own)) {
      list.add(PartitionFolders.value(column, first, dialect) + " AS " + dialect.quote(column));
    }
    return "(SELECT %s FROM read_parquet(%s, union_by_name = true, %s))"
        .formatted(
            String.join(", ", list), DataFile.list(files, dialect), PartitionFolders.OPTIONS);
  }

  /** With their types, since DuckDB would make a double of an integer and a double, and round. */
  private static List<String> columns(DataFile file, List<Column> own) {
    List<String> all = Sql.each(own, column -> column.name() + " " + column.type());
    all.addAll(PartitionFolders.columns(file, Columns.names(own)));
    return all;
  }

  private List<Column> describe(DataFile file) {
    try {
      return engine.describe(FileLists.parquet(List.of(file.path()), engine.dialect()));
    } catch (LockstepException e) {
      throw new LockstepException(
          LockstepException.Kind.REFUSED,
          "%s is not a whole Parquet file. If it is still being written, run again later;"
              .concat(" otherwise move it away.")
              .formatted(file.path()),
          e);
    }
  }

  private void refuseLongDecimals() {
    Footer.read(engine, files.stream().map(DataFile::path).toList())
        .forEach(
            (file, footer) ->
                footer
                    .oddities()
                    .forEach(
                        (column, oddity) -> {
                          if (oddity == Footer.Oddity.LONG_DECIMAL) {
                            throw Footer.longDecimal(file, column);
                          }
                        }));
  }
}
