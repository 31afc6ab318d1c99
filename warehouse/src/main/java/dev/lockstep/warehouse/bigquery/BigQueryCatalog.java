package dev.lockstep.warehouse.bigquery;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.types.Column;
import dev.lockstep.warehouse.Commits;
import dev.lockstep.warehouse.ScratchInSchema;
import dev.lockstep.warehouse.Session;
import dev.lockstep.warehouse.StateTableCommits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One dataset. It is read through the API's own calls, which are free. Not thread-safe. */
final class BigQueryCatalog implements ScratchInSchema {
  /**
   * Other characters have a meaning in a table's name: "$" selects a partition, and "*" many
   * tables.
   */
  private static final Pattern TABLE_NAME =
      Pattern.compile("[\\p{L}\\p{M}\\p{N}\\p{Pc}\\p{Pd}\\p{Zs}]+");

  private final BigQuerySession session;
  private final RestApi api;
  private final Dialect dialect = BigQueryDialect.INSTANCE;
  private final String dataset;
  private final Map<String, List<PartitionSearch>> unconfirmed = new HashMap<>();
  private @Nullable Json knownDataset;

  BigQueryCatalog(BigQuerySession session, String dataset) {
    this.session = session;
    this.api = session.api;
    this.dataset = dataset;
  }

  @Override
  public Session engine() {
    return session;
  }

  @Override
  public String schema() {
    return dataset;
  }

  @Override
  public String identity() {
    return api.address().identity(dataset);
  }

  @Override
  public Optional<BigQueryCatalog> inSchema(String other) {
    return Optional.of(other)
        .filter(name -> name.matches("\\w+"))
        .map(name -> new BigQueryCatalog(session, name));
  }

  @Override
  public Commits commits() {
    return new StateTableCommits(this, session);
  }

  private String datasets() {
    return api.address().project() + "/datasets";
  }

  private String path(String table) {
    return datasets() + "/" + dataset + "/tables/" + RestApi.encoded(table);
  }

  private Optional<Json> datasetResource() {
    if (knownDataset == null) {
      knownDataset = api.find(datasets() + "/" + dataset).orElse(null);
    }
    return Optional.ofNullable(knownDataset);
  }

  private Optional<TableResource> resource(String table) {
    return TABLE_NAME.matcher(table).matches()
        ? api.find(path(table)).map(TableResource::new)
        : Optional.empty();
  }

  /** For a table that was found a moment ago. */
  private TableResource existing(String table) {
    return resource(table).orElseThrow(TableTransaction::conflict);
  }

  @Override
  public List<String> schemas() {
    return api.list(datasets(), "datasets").stream()
        .map(found -> found.object("datasetReference").orElseThrow().text("datasetId"))
        .sorted()
        .toList();
  }

  @Override
  public List<String> tables() {
    return api.list(datasets() + "/" + dataset + "/tables", "tables").stream()
        .filter(found -> new TableResource(found).isTable())
        .map(found -> found.object("tableReference").orElseThrow().text("tableId"))
        .sorted()
        .toList();
  }

  @Override
  public String relation(String table) {
    if (!TABLE_NAME.matcher(table).matches()) {
      throw Errors.refused(
          "BigQuery allows only letters, digits, spaces, dashes and underscores in a table's name, unlike \"%s\". Set another destination_table.",
          table);
    }
    // In three quoted parts, the last would become an alias, and hide a column of the same name.
    return dialect.quote(api.address().project() + "." + dataset + "." + table);
  }

  /** Turns a {@link #relation} into the API's reference. None of its names can need an escape. */
  static Json reference(String relation) {
    // Only a project's id can have a dot.
    List<String> names = List.of(relation.replace("`", "").split("\\.(?=[^.]*(\\.[^.]*)?$)", -1));
    return new Json()
        .put("projectId", names.get(0))
        .put("datasetId", names.get(1))
        .put("tableId", names.get(2));
  }

  /**
   * Unlike those of columns, the names of tables differ by case, unless the dataset says otherwise.
   */
  @Override
  public String foldedName(String table) {
    boolean ignoresCase =
        datasetResource()
            .filter(found -> found.has("isCaseInsensitive") && found.flag("isCaseInsensitive"))
            .isPresent();
    return ignoresCase ? dialect.foldedName(table) : table;
  }

  @Override
  public Optional<Entry> find(String table) {
    return resource(table)
        .map(found -> new Entry(relation(table), found.schema(), found.isTable()));
  }

  @Override
  public List<Column> describe(String query) {
    return BigQueryTypes.columns(session.jobs.dryRun("SELECT * FROM " + query + " AS source"));
  }

  @Override
  public String tableId(String table) {
    return existing(table).json().text("creationTime");
  }

  @Override
  public Optional<String> changeStamp(String table) {
    return existing(table).changeStamp();
  }

  @Override
  public String comment(String table) {
    return resource(table).flatMap(found -> found.json().scalar("description")).orElse("");
  }

  @Override
  public void setComment(String table, String text) {
    patch(table, new Json().put("description", text));
  }

  /** Sets some fields of a table's resource. */
  void patch(String table, Json fields) {
    api.call("PATCH", path(table), fields);
  }

  @Override
  public void admit(String table) {
    TableResource found = existing(table);
    if (found.isCollated()) {
      throw ignoresCase(relation(table));
    } else if (found.requiresPartitionFilter()) {
      throw Errors.refused(
          "%s has require_partition_filter, but a key may be in any partition. Turn that option off, and limit the cost with %s.",
          relation(table), BigQueryAddress.MAXIMUM_BYTES_BILLED);
    }
  }

  private static LockstepException ignoresCase(String place) {
    return Errors.refused(
        "%s has a collation that ignores case, so different values would pass as equal. Write to one without a collation.",
        place);
  }

  @Override
  public void admitReinserting(String table) {
    if (existing(table).isPartitionedByIngestionTime()) {
      throw Errors.refused(
          "%s is partitioned by ingestion time, and an update would move its row to today. Partition it by a column.",
          relation(table));
    } else if (session.hasReadMasked()) {
      throw Errors.refused(
          "An update of %s writes whole rows back, and this account reads masked values, which would replace the real ones. Grant it Fine-Grained Reader on the masked columns.",
          relation(table));
    }
  }

  /** The API gives the columns in the table's order, which is the one that they were created in. */
  @Override
  public List<Row> rowsOf(String table, List<Column> columns) {
    return new ResultPages(api, path(table) + "/data?maxResults=100000").all();
  }

  @Override
  public Optional<String> mayMatch(
      SourceEngine reader, String table, String others, List<Column> columns) {
    List<PartitionSearch> searches = unconfirmed.computeIfAbsent(table, first -> new ArrayList<>());
    return resource(table)
        .flatMap(
            stored ->
                new ScanBounds(reader, relation(table), stored, searches::add).of(others, columns));
  }

  @Override
  public void confirmMatches(String table) {
    List<PartitionSearch> searches = unconfirmed.remove(table);
    if (searches == null || searches.isEmpty()) {
      return;
    }
    TableResource now = existing(table);
    if (searches.stream().anyMatch(search -> search.isOutdated(now))) {
      throw TableTransaction.conflict();
    }
  }

  /** Every table that Lockstep creates would inherit the dataset's collation. */
  @Override
  public void ensureSchema() {
    if (datasetResource().isEmpty()) {
      api.create(
          datasets(),
          new Json()
              .put(
                  "datasetReference",
                  Map.of("projectId", api.address().project(), "datasetId", dataset))
              .put("location", session.jobs.location()));
    }
    if (datasetResource().filter(TableResource::hasDefaultCollation).isPresent()) {
      throw ignoresCase(identity());
    }
  }

  private TableDdl ddl(String table) {
    return new TableDdl(
        this,
        table,
        datasetResource()
            .filter(found -> Jobs.number(found, "defaultTableExpirationMs") > 0)
            .isPresent());
  }

  @Override
  public void create(String table, List<Column> columns, TableLayout layout) {
    session.execute(ddl(table).create(columns, layout));
  }

  @Override
  public void createAs(String table, String query) {
    session.execute(ddl(table).createAs(query));
  }

  @Override
  public void widen(String table, Column column) {
    new ColumnChange(this, ddl(table), existing(table), column.name()).widenTo(column);
  }

  @Override
  public void renameColumn(String table, String from, String to) {
    new ColumnChange(this, ddl(table), existing(table), from)
        .alter(to, () -> ScratchInSchema.super.renameColumn(table, from, to));
  }

  @Override
  public void drop(String table) {
    api.delete(path(table));
  }

  @Override
  public String scratchExpiration() {
    return TableDdl.expiringIn(2);
  }
}
