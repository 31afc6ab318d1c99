package dev.lockstep.lake.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.files.grid.FooterDetector;
import dev.lockstep.lake.files.grid.GridFile;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.PartitionFolders;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.lake.files.values.NormalizedCopy;
import dev.lockstep.text.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * CSV files that DuckDB reads directly. It reads them strictly and as text, because its own type
 * detection only looks at a sample and would drop the zeros of 007.
 */
public record CsvFiles(Map<Layout, List<DataFile>> layouts) {
  private static final int TAIL = 1 << 14;

  record Layout(
      char delimiter,
      List<String> names,
      boolean hasHeader,
      boolean quotesAmbiguous,
      boolean gzipped) {}

  /**
   * Empty unless each file is UTF-8 with standard quotes, a full header on its first line or none,
   * and no totals or notes below.
   */
  static Optional<CsvFiles> of(List<RowFile> files) {
    Map<Layout, List<DataFile>> layouts = new LinkedHashMap<>();
    for (RowFile file : files) {
      if (!(file instanceof GridFile table && table.grid() instanceof CsvGrid csv)
          || !csv.text().charset().equals(UTF_8)
          || csv.padded()
          || !csv.quoting().isStandard()
          || csv.hasSepLine()
          || table.header().line() > 1
          || file.requiredNames().size() != table.header().width()
          || FooterDetector.mayEnd(csv.text().tail(TAIL), csv.delimiter())) {
        return Optional.empty();
      }
      layouts
          .computeIfAbsent(
              new Layout(
                  csv.delimiter(),
                  file.names(),
                  table.header().line() == 1,
                  csv.quoting().isAmbiguous(csv.delimiter()),
                  file.file().isGzipped()),
              first -> new ArrayList<>())
          .add(file.file());
    }
    return Optional.of(new CsvFiles(layouts));
  }

  /** SQL for the files as one relation of text columns, plus a column with each row's file name. */
  String textRelation(List<String> names, Dialect dialect) {
    StringJoiner texts = new StringJoiner(" UNION ALL ", "(", ")");
    layouts.forEach(
        (layout, some) ->
            texts.add(
                "SELECT %s, %s FROM read_csv(%s, columns = {%s}, delim = %s, compression = '%s', header = %s, %s, %s)"
                    .formatted(
                        Sql.list(
                            names,
                            name ->
                                value(name, layout, some.get(0), dialect)
                                    + " AS "
                                    + dialect.quote(name)),
                        PartitionFolders.FILE,
                        DataFile.list(some, dialect),
                        Sql.list(layout.names(), name -> dialect.literal(name) + ": 'VARCHAR'"),
                        dialect.literal(String.valueOf(layout.delimiter())),
                        layout.gzipped() ? "gzip" : "none",
                        layout.hasHeader(),
                        NormalizedCopy.CSV_OPTIONS,
                        PartitionFolders.OPTIONS)));
    return texts.toString();
  }

  /**
   * A SQL condition that is true for an empty row, a row that may repeat the header, and a row
   * whose quoted field may contain other rows.
   */
  String irregularRowCondition(List<String> names, Dialect dialect) {
    List<String> conditions = new ArrayList<>();
    conditions.add(
        "coalesce(%s) IS NULL"
            .formatted(Sql.list(names, name -> "nullif(" + dialect.quote(name) + ", '')")));
    conditions.add(dialect.quote(names.get(0)) + " = " + dialect.literal(names.get(0)));
    layouts.keySet().stream()
        .filter(Layout::quotesAmbiguous)
        .map(layout -> dialect.literal(String.valueOf(layout.delimiter())))
        .distinct()
        .forEach(
            delimiter ->
                conditions.addAll(
                    Sql.each(
                        names,
                        name ->
                            "(contains(%1$s, %2$s) AND regexp_matches(%1$s, '[\\r\\n]'))"
                                .formatted(dialect.quote(name), delimiter))));
    return Sql.any(conditions);
  }

  private static String value(String name, Layout layout, DataFile file, Dialect dialect) {
    return layout.names().stream()
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .map(dialect::quote)
        .orElseGet(() -> PartitionFolders.value(name, file, dialect));
  }
}
