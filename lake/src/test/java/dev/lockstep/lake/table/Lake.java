package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.MaintenanceResult;
import dev.lockstep.Pipeline;
import dev.lockstep.RowReceiver;
import dev.lockstep.testing.Python;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The table {@code t} in one format, with a DuckDB file as its source. It is read and changed by
 * scripts that follow {@code rows.py} and the format's own.
 */
public final class Lake {
  /** A destination's scheme. */
  public enum Format {
    ICEBERG,
    DELTA,
    PARQUET
  }

  private final Format format;
  private final Path dir;
  private final TestDatabase source;
  private final TestDatabase destination;

  public Lake(Format format, Path dir) {
    this.format = format;
    this.dir = dir;
    this.source = TestDatabase.duckdb(dir);
    this.destination = TestDatabase.of(format.name().toLowerCase(Locale.ROOT), dir);
  }

  public TestDatabase source() {
    return source;
  }

  public TestDatabase destination() {
    return destination;
  }

  public String url() {
    return destination.url();
  }

  public Path root() {
    return Path.of(url().substring(url().indexOf(':') + 1));
  }

  public Path folder() {
    return root().resolve(format == Format.ICEBERG ? "default/t" : "t");
  }

  /** Lockstep's folder beside the table's. */
  public Path side() {
    return folder().resolveSibling("_lockstep").resolve("t");
  }

  public Pipeline pipeline() {
    return Pipeline.to(url()).from(source.url()).tables("t");
  }

  /** Makes a query's rows the source, and returns their merge by {@code id}. */
  public Pipeline given(String query) {
    source.execute("create or replace table t as " + query);
    return pipeline().option("key", "id");
  }

  /** The same for rows of {@code id} and {@code name}, written as after VALUES. */
  public Pipeline givenItems(String values) {
    return given(
        "select id::bigint as id, name::varchar as name from (values " + values + ") v(id, name)");
  }

  public List<String> python(String script) {
    return (format == Format.ICEBERG ? Python.iceberg() : Python.delta())
        .run(
            resource("rows") + resource(format.name().toLowerCase(Locale.ROOT)) + script,
            Map.of("root", root(), "folder", folder()));
  }

  /** Asserts the rows that the independent readers find, each value as Python prints it. */
  public void assertRows(String... expected) {
    assertThat(python("show(read())")).containsExactlyInAnyOrder(expected);
  }

  /** Syncs from the table into a new database. */
  public Outcome copyTo(TestDatabase copy) {
    return sync(Pipeline.to(copy.url()).from(url()).tables("t"));
  }

  /** Asserts the rows that Lockstep finds in the table as a source, as DuckDB prints them. */
  public void assertReadAs(String... expected) {
    TestDatabase copy = TestDatabase.duckdb(dir);
    copyTo(copy).counted(inserted(expected.length));
    assertThat(copy.rows("from t")).containsExactlyInAnyOrder(expected);
  }

  /** Asserts that a run fails with these words, and touches nothing in the table's folder. */
  public void assertRefused(Pipeline pipeline, String... words) {
    List<String> before = stamps();
    sync(pipeline).failed(words);
    assertThat(stamps()).isEqualTo(before);
  }

  public void assertUnreadable(String... words) {
    copyTo(TestDatabase.duckdb(dir)).failed(words);
  }

  public MaintenanceResult maintain() {
    return succeeded(pipeline().maintain());
  }

  public MaintenanceResult maintain(Duration retain) {
    return succeeded(pipeline().maintain(retain));
  }

  public void compactAndExpire() {
    maintain(Duration.ZERO);
  }

  private static MaintenanceResult succeeded(List<MaintenanceResult> results) {
    assertThat(results).hasSize(1);
    assertThat(results.get(0).error()).isNull();
    assertThat(results.get(0).warnings()).isEmpty();
    return results.get(0);
  }

  public List<String> rowsAsOf(String snapshot) {
    return rowsAsOf(pipeline(), snapshot);
  }

  public List<String> rowsAsOf(Pipeline table, String snapshot) {
    List<String> rows = new ArrayList<>();
    table.showAsOf(
        snapshot,
        100,
        new RowReceiver() {
          @Override
          public void columns(String table, List<String> names, List<Content> contents) {}

          @Override
          public void row(List<String> values) {
            rows.add(String.join("|", values));
          }
        });
    return rows;
  }

  /** The data files that the independent reader takes for the table's. */
  public List<Path> files() {
    return python("for file in files(): print(file)").stream().map(Path::of).toList();
  }

  /** How many snapshots or versions the independent reader finds. */
  public int versions() {
    return Integer.parseInt(python("print(versions())").get(0));
  }

  /** Every file in the table's folder, at any depth. */
  public List<Path> onDisk() {
    if (!Files.exists(folder())) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(folder())) {
      return files.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public List<Path> parquetOnDisk() {
    return onDisk().stream()
        .filter(file -> file.toString().matches(".*(?<!checkpoint)\\.parquet"))
        .toList();
  }

  private List<String> stamps() {
    return onDisk().stream()
        .map(file -> file + " " + file.toFile().length() + " " + file.toFile().lastModified())
        .toList();
  }

  private static String resource(String name) {
    try (InputStream script = requireNonNull(Lake.class.getResourceAsStream(name + ".py"))) {
      return new String(script.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
