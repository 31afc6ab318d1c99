package dev.lockstep.sync;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Division;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Part;
import dev.lockstep.connector.Reading;
import dev.lockstep.connector.Screening;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.Patches;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import dev.lockstep.types.Typed;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that reads a table's rows from its source.
 *
 * @param relation what to put after FROM
 * @param lower where the cursor filter starts; null for no filter
 * @param narrowing the conditions that make the read less than the whole table
 * @param note a condition whose truth is staged with each row, if the plan carries one
 */
public record SourceQuery(
    Engine engine,
    Plan plan,
    String relation,
    @Nullable CursorValue lower,
    List<String> narrowing,
    @Nullable String note) {
  static final String PLACEHOLDER = ":cursor";

  /** Reads from a lower bound on, or from the beginning. */
  public static SourceQuery of(Engine engine, Plan plan, @Nullable CursorValue lower) {
    Options options = plan.rules().options();
    List<String> narrowing = new ArrayList<>(Scope.of(plan, options, engine.dialect()).source());
    String whole = plan.source().relation();
    String narrowed = whole;
    if (lower != null && boundsItself(options)) {
      String bound = bind(options, requireNonNull(plan.cursor()).bound(lower));
      narrowed = decode(engine, options, SourceTable.of(bound, plan.source().schema())).relation();
    } else if (lower != null) {
      narrowing.add(requireNonNull(plan.cursor()).fromOrNull(lower));
    }
    SourceQuery query = new SourceQuery(engine, plan, narrowed, lower, narrowing, null);
    // A group is replaced by what is read of it, so one changed row must bring all the others.
    return query.splitsGroups() ? query.withAllRowsOfItsKeys() : query;
  }

  /** Reads the rows that meet some conditions, and notes of each whether another holds. */
  public static SourceQuery noting(Engine engine, Plan plan, List<String> narrowing, String note) {
    SourceQuery query =
        new SourceQuery(engine, plan, plan.source().relation(), null, narrowing, note);
    return query.hasGroups() && !narrowing.isEmpty() ? query.withAllRowsOfItsKeys() : query;
  }

  /** The same without any window or scope. */
  public SourceQuery whole() {
    return new SourceQuery(engine, plan, plan.source().relation(), null, List.of(), note);
  }

  private boolean hasGroups() {
    return plan.rules().options().isOn(Option.REPLACE_GROUPS) && !plan.rules().changesOnly();
  }

  static boolean boundsItself(Options options) {
    return options.text(Option.QUERY).filter(sql -> UserSql.uses(sql, PLACEHOLDER)).isPresent();
  }

  /** The table with its text in the {@code encoding} that the options name, if they do. */
  static SourceTable decode(Engine engine, Options options, SourceTable table) {
    return options.text(Option.ENCODING).map(name -> engine.decode(table, name)).orElse(table);
  }

  /** The table's query with a value in place of the placeholder. */
  static String bind(Options options, String value) {
    return UserSql.replace(options.sql(Option.QUERY).orElseThrow(), PLACEHOLDER, value);
  }

  private boolean splitsGroups() {
    Options options = plan.rules().options();
    Cursor cursor = plan.cursor();
    boolean cutsBetweenGroups = cursor != null && plan.key().containsAll(cursor.columns());
    return hasGroups() && (options.has(Option.SCOPE) || (lower != null && !cutsBetweenGroups));
  }

  /** Rows with a NULL in the key stay in, to be refused rather than missed. */
  private SourceQuery withAllRowsOfItsKeys() {
    List<String> key = Sql.each(plan.key(), engine.dialect()::quote);
    String list = String.join(", ", key);
    String condition =
        "(%s OR %s)"
            .formatted(
                engine.dialect().isRowOf(key, select(list)),
                Sql.any(Sql.each(key, part -> part + " IS NULL")));
    return new SourceQuery(engine, plan, plan.source().relation(), lower, List.of(condition), note);
  }

  /**
   * A wrong key can be unique among the rows to read and still repeat in the table, where the new
   * row would overwrite the old. Unless a constraint rules that out, this looks without the window.
   * A query that bounds itself is spared, as that would run it in full.
   */
  void refuseKeysRepeatedBeyond() {
    MergeRules rules = plan.rules();
    TableSchema schema = plan.source().schema();
    List<String> key = Columns.names(plan.key());
    boolean proven =
        schema.provesUnique(key)
            || (!schema.primaryKey().isEmpty() && key.containsAll(schema.primaryKey()));
    if (!proven
        && rules.hasUniqueKey()
        && rules.version() == null
        && !rules.changesOnly()
        && !boundsItself(rules.options())) {
      String list = Sql.list(key, engine.dialect()::quote);
      String rows =
          whole()
              .select(
                  list,
                  engine
                      .dialect()
                      .isRowOf(Sql.each(plan.key(), engine.dialect()::quote), select(list)));
      new KeyCheck(engine, plan.key()).refuseRepeats("(" + rows + ")");
    }
  }

  boolean isUnbounded() {
    return lower == null;
  }

  /** Runs a user's query once, so that looking at its cursor does not run it again. */
  SourceQuery materialized() {
    return new SourceQuery(
        engine, plan, engine.scratch("_lockstep_query", select("*")), lower, List.of(), note);
  }

  /** The source's columns that a run reads. The user may lack the right to read the others. */
  public List<Column> columnsRead() {
    Set<String> names = new HashSet<>(Columns.names(plan.columns()));
    if (plan.cursor() != null) {
      names.addAll(Columns.names(plan.cursor().columns()));
    }
    return plan.source().schema().columns().stream()
        .filter(column -> names.contains(column.name()))
        .toList();
  }

  /** The rows to read that also meet these conditions, as something to put after FROM. */
  public String rows(String... conditions) {
    return "(" + select(Sql.list(columnsRead(), engine.dialect()::quote), conditions) + ")";
  }

  /** A query over the rows to read that also meet these conditions. */
  public String select(String list, String... conditions) {
    List<String> all = new ArrayList<>(plan.rules().options().sql(Option.WHERE).stream().toList());
    all.addAll(narrowing);
    all.addAll(List.of(conditions));
    return "SELECT "
        + list
        + " FROM "
        + engine.dialect().named(relation, "source")
        + " WHERE "
        + Sql.all(all);
  }

  /** The rows as the stage takes them. */
  public Reading reading(LongConsumer progress, String... conditions) {
    plan.source()
        .origin()
        .verify()
        .accept(
            lower == null || boundsItself(plan.rules().options())
                ? Sql.all(List.of())
                : requireNonNull(plan.cursor()).fromOrNull(lower));
    Dialect dialect = engine.dialect();
    List<Column> columns = new ArrayList<>();
    Column version = plan.rules().version();
    List<String> list = new ArrayList<>();
    for (Column stored : plan.rules().stored()) {
      Typed value = plan.sourceValue(stored, dialect);
      columns.add(plan.sourceOf(stored).withType(value.type()));
      list.add(value.sql());
    }
    if (note != null) {
      columns.add(new Column(MergeRules.PENDING, dialect.type(Kind.BOOLEAN)));
      list.add(dialect.truth("(" + note + ")"));
    }
    Optional<String> marks = plan.rules().options().sql(Option.DELETE_WHEN);
    if (marks.isPresent()) {
      columns.add(new Column(MergeRules.MARKER, dialect.type(Kind.BOOLEAN)));
      list.add(dialect.truth(marks.get()));
    }
    if (plan.hasPatches()) {
      columns.add(new Column(Patches.ABSENT, dialect.type(Kind.TEXT)));
      list.add(Patches.ABSENT);
    }
    if (plan.rules().screens()) {
      columns.add(new Column(MergeRules.FAULT, dialect.type(Kind.TEXT)));
      list.add(dialect.asText("NULL"));
    }
    for (int i = 0; i < list.size(); i++) {
      list.set(i, list.get(i) + " AS " + Reading.alias(i));
    }
    String values = String.join(", ", list);
    return new Reading(
        engine,
        select(values, conditions),
        columns,
        progress,
        new Screening(
            plan.rules().options().onBadValue(),
            plan.key().stream().map(plan.columns()::indexOf).toList(),
            version == null ? -1 : plan.rules().columns().indexOf(version)),
        size -> narrowed(conditions).parts(values, size));
  }

  private SourceQuery narrowed(String... conditions) {
    List<String> all = new ArrayList<>(narrowing);
    Stream.of(conditions)
        .filter(condition -> !condition.equals(Sql.all(List.of())))
        .forEach(all::add);
    return new SourceQuery(engine, plan, relation, lower, all, note);
  }

  /** As {@link Division#queries}. */
  private List<Part> parts(String values, LongUnaryOperator size) {
    List<Part> files = plan.source().origin().parts().get();
    if (files.isEmpty()) {
      return Chunks.sideBySide(this, size).stream()
          .map(range -> new Part(select(values, range), List.of()))
          .toList();
    } else if (narrowing.stream().anyMatch(condition -> condition.contains(relation))) {
      // Each part would have to look at all files.
      return List.of();
    }
    return files.stream()
        .map(
            part ->
                new Part(
                    new SourceQuery(engine, plan, part.sql(), lower, narrowing, note)
                        .select(values),
                    part.objects()))
        .toList();
  }
}
