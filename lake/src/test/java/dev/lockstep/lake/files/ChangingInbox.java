package dev.lockstep.lake.files;

import static java.util.stream.Collectors.joining;

import dev.lockstep.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** For tests in which files of the rows id and v come, change and go. */
abstract class ChangingInbox extends DuckDbInbox {
  static final String ROWS = "select id, v from t";

  final Pipeline keyed() {
    return table("t").option("key", "id");
  }

  final Pipeline keyless() {
    return table("t").option("strategy", "append");
  }

  final Pipeline archiving(Pipeline table) {
    return table.option("archive", inbox.resolveSibling("done").toString());
  }

  /** Writes rows such as "1,a" in the format that the name's ending stands for. */
  final Path save(String name, String... rows) throws IOException, SQLException {
    Path file = inbox.resolve("t/" + name);
    Function<String, Stream<String>> each =
        format -> Stream.of(rows).map(row -> format.formatted((Object[]) row.split(",")));
    String csv = each.apply("%s,%s\n").collect(joining("", "id,v\n", ""));
    Xlsx book = new Xlsx();
    return switch (name.substring(name.lastIndexOf('.'))) {
      case ".csv" -> write("t/" + name, csv);
      case ".gz" -> write("t/" + name, gzip(csv));
      case ".jsonl" ->
          write("t/" + name, each.apply("{\"id\":%s,\"v\":\"%s\"}\n").collect(joining()));
      case ".json" ->
          write(
              "t/" + name, each.apply("{\"id\":%s,\"v\":\"%s\"}").collect(joining(",", "[", "]")));
      case ".xlsx" ->
          write(
              "t/" + name,
              book.sheet(
                      "S",
                      Stream.concat(
                              Stream.of(book.texts("id", "v")),
                              Stream.of(rows)
                                  .map(
                                      row ->
                                          Xlsx.number(row.split(",")[0])
                                              + book.text(row.split(",")[1])))
                          .toArray(String[]::new))
                  .bytes());
      default -> {
        Files.deleteIfExists(file);
        yield writeParquet(
            "t/" + name,
            each.apply("(%s, '%s')").collect(joining(",", "from (values ", ") t(id, v)")));
      }
    };
  }

  final List<Path> archived() throws IOException {
    try (Stream<Path> files = Files.walk(inbox.resolveSibling("done"))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
