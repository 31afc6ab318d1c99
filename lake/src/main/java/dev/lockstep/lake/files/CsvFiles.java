package dev.lockstep.lake.files;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Guidance;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * CSV files as one relation. DuckDB reads them strictly and as text: its own guesses look at a
 * sample only, and would drop the zeros of 007.
 */
record CsvFiles(DuckDbEngine engine, List<DataFile> files) {
  String relation(Guidance guidance) {
    Map<CsvHeader, List<DataFile>> layouts = new LinkedHashMap<>();
    List<String> names = columns(files.get(0), CsvHeader.read(files.get(0)));
    for (DataFile file : files) {
      CsvHeader header = CsvHeader.read(file);

      layouts.computeIfAbsent(header, layout -> new ArrayList<>()).add(file);
    }
    StringJoiner texts = new StringJoiner(" UNION ALL ", "(", ")");
    layouts.forEach((header, some) -> texts.add(read(names, header, some)));
    return new CsvTypes(engine, texts.toString()).typed(names, guidance);
  }

  static List<String> columns(DataFile file) {
    return columns(file, CsvHeader.read(file));
  }

  private static List<String> columns(DataFile file, CsvHeader header) {
    return Stream.concat(
            header.names().stream(), PartitionFolders.columns(file, header.names()).stream())
        .toList();
  }

  /** An empty field is NULL, and a quoted one the empty string. */
  private String read(List<String> names, CsvHeader header, List<DataFile> some) {
    Dialect dialect = engine.dialect();
    return """
        SELECT %s FROM read_csv(%s, columns = {%s}, delim = %s, quote = '"', escape = '"',
          header = true, auto_detect = false, strict_mode = true, allow_quoted_nulls = false,
          %s)"""
        .formatted(
            Sql.list(
                names, name -> value(name, header, some.get(0)) + " AS " + dialect.quote(name)),
            DataFile.list(some, dialect),
            Sql.list(header.names(), name -> dialect.literal(name) + ": 'VARCHAR'"),
            dialect.literal(String.valueOf(header.delimiter())),
            PartitionFolders.OPTIONS);
  }

  private String value(String name, CsvHeader header, DataFile file) {
    return header.names().stream().anyMatch(name::equalsIgnoreCase)
        ? engine.dialect().quote(name)
        : PartitionFolders.value(name, file, engine.dialect());
  }
}
