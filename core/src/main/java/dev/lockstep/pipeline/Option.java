package dev.lockstep.pipeline;

import static dev.lockstep.pipeline.Strategy.APPEND;
import static dev.lockstep.pipeline.Strategy.DELETE_INSERT;
import static dev.lockstep.pipeline.Strategy.MERGE;
import static dev.lockstep.pipeline.Strategy.REPLACE;
import static dev.lockstep.pipeline.Strategy.SCD2;

import dev.lockstep.text.Errors;
import dev.lockstep.text.OtherTools;
import dev.lockstep.text.UserSql;
import dev.lockstep.text.Words;
import dev.lockstep.types.SchemaPart;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Every table option, declared once for the pipeline file, the flags and the help. */
public enum Option {
  STRATEGY(
      Form.STRATEGY,
      "merge, delete+insert, replace, append or scd2. Default: the table's last; at first merge"
          + " if key, cursor, capture or archive is set, else replace."),
  KEY(Form.COLUMNS, "Columns that identify a row. Default: the primary key."),
  CURSOR(
      Form.COLUMNS,
      "A column that grows when a row changes; of several, the first that is not NULL.",
      REPLACE),
  LOOKBACK(
      Form.DISTANCE,
      "How far behind the saved cursor to read again: 90m, 3d or a number. Default: 1h; 1d for"
          + " dates; 0 for numbers.",
      REPLACE),
  INITIAL_VALUE(Form.VALUE, "The cursor value where the first load starts.", REPLACE),
  CHUNK(Form.CHUNK, "First-load chunk: year, month, day or a row count. Default: by size."),
  CONNECTIONS(
      Form.COUNT,
      "The most connections for one large read of PostgreSQL or MySQL, or first load into PostgreSQL, from 1 to 32. Default: 4."),
  CAPTURE(
      Form.CHOICE,
      "Find changes without a cursor: log reads the source's log, and applies deletes too; xmin needs only SELECT on a PostgreSQL table.",
      APPEND),
  CAPTURE_NAME(
      Form.IDENTIFIER,
      "The name of the replication slot and the publication. Default: lockstep_ and a digest of both ends."),
  MAX_LOG(
      Form.SIZE,
      "The most log that the source keeps for a table that is behind; past it, the table is read whole. Default: 10g."),
  DELETES(
      Form.FLAG,
      "Let a sync by cursor or xmin also delete the rows that the source no longer has.",
      APPEND),
  VERSION(Form.COLUMN, "A column whose newest value wins among the rows of one key."),
  DELETE_WHEN(Form.SQL, "Condition that marks an incoming row as a delete.", APPEND),
  MERGE_UPDATE_COLUMNS(
      Form.COLUMNS, "The only columns that merge updates.", DELETE_INSERT, REPLACE, APPEND, SCD2),
  MERGE_EXCLUDE_COLUMNS(
      Form.COLUMNS, "Columns that merge never updates.", DELETE_INSERT, REPLACE, APPEND, SCD2),
  UPDATE_WHEN(Form.SQL, "Extra condition for an update, over source and target.", REPLACE, APPEND),
  INCREMENTAL_PREDICATES(
      Form.CONDITIONS,
      "Conditions on target that narrow the search of the destination.",
      REPLACE,
      SCD2),
  REPLACE_GROUPS(
      Form.FLAG,
      "Let delete+insert replace all rows of a key that is not unique.",
      MERGE,
      REPLACE,
      APPEND,
      SCD2),
  CHANGES(
      Form.FLAG,
      "The source holds only changes, so absence never deletes and each file loads once. Default:"
          + " true for files, unless the strategy is replace or scd2.",
      REPLACE),
  ALLOW_SHRINK(Form.FLAG, "Let absence from the source empty a table, or delete over half of it."),
  HEAL(Form.FLAG, "Let check --heal delete the table's orphans. Default: true without a file."),
  MAX_DELETES(
      Form.COUNT,
      "The most rows that a heal or a repair deletes; with more, it deletes none. Default: 500."),
  MAX_LAG(
      Form.AGE,
      "check fails if changes are pending and the last successful sync is older. Default: 26h."),
  REPORT_ROWS(
      Form.FLAG,
      "Put the values of differing rows that have no unique key into logs, alerts, pages and the history, in place of a digest."),
  SOURCE(Form.URL, "The database or files to read."),
  DESTINATION(Form.URL, "The database or warehouse to write."),
  SOURCE_TABLE(Form.NAME, "Another source table, or a file glob."),
  DESTINATION_TABLE(Form.NAME, "Another destination name, which may use {table} and {schema}."),
  QUERY(Form.SQL, "A query as the source; :cursor in it is the lower bound, NULL at first."),
  QUERY_FILE(Form.FILE, "A file that holds the query."),
  AFTER(Form.TABLES, "Tables that must succeed first."),
  COLUMNS(Form.COLUMNS, "The only columns to copy."),
  EXCLUDE_COLUMNS(Form.COLUMNS, "Columns not to copy."),
  TYPES(
      Form.TYPES, "Types for columns that Lockstep creates, as in amount=decimal(18,2),code=text."),
  NAMING(Form.CHOICE, "keep, or snake_case for tables and columns. Default: keep."),
  RENAME(Form.PAIRS, "Other destination names for columns, as in old=new."),
  MASK(Form.PAIRS, "Columns to hash with mask_key, or to clear, as in email=hash,ssn=clear."),
  MASK_KEY(Form.VALUE, "The secret key of mask's hashes. Default: the variable LOCKSTEP_MASK_KEY."),
  LOADED_AT(Form.COLUMN, "A column to add, with the time of the commit that last wrote each row."),
  SOFT_DELETE(
      Form.COLUMN, "A timestamp column to add. A delete sets it, and keeps the row.", APPEND, SCD2),
  COPY_SCHEMA(
      Form.CHOICES,
      "What a table that Lockstep creates takes over besides its key: not_null, indexes, foreign_keys, comments. Default: none."),
  ON_SCHEMA_CHANGE(
      Form.CHOICE,
      "append_new_columns (the default, which also widens), fail, ignore, or sync_all_columns, which also drops."),
  ON_BAD_VALUE(
      Form.CHOICE,
      "For a value that the destination cannot hold: fail (the default), set_null, or quarantine its row."),
  WHERE(Form.SQL, "The source rows that make up the table."),
  SCOPE(Form.SQL, "A condition on both sides that limits this run; the saved cursor stays."),
  PARTITION_BY(
      Form.PARTITIONS,
      "The partition columns of a new Parquet, Iceberg or Delta table. Iceberg also takes transforms, such as day(created_at) or bucket(16, id)."),
  TABLE_PROPERTIES(
      Form.PAIRS,
      "The properties of a new Iceberg or Delta table, as in write.merge.mode=copy-on-write."),
  DELIMITER(
      Form.CHARACTER, "The character between a text file's fields, or tab. Default: detected."),
  QUOTE(
      Form.CHARACTER,
      "The character that quotes a text file's fields, or none. Default: the double quote."),
  ESCAPE(
      Form.CHARACTER,
      "The character that escapes a quote or a delimiter in a text file. Default: none; quotes are doubled."),
  ENCODING(
      Form.VALUE,
      "The encoding of a text file or a SQL_ASCII database, such as windows-1252. Default: UTF-8."),
  DECIMAL_MARK(Form.CHARACTER, "The point or the comma in a file's numbers. Default: detected."),
  DATE_FORMAT(Form.VALUE, "How a file spells dates, such as dd/MM/yyyy. Default: detected."),
  HEADER_ROW(
      Form.COUNT,
      "The row of a file that names its columns, from 1; 0 if none does. Default: detected."),
  FOOTER(
      Form.CHOICE,
      "Whether to skip a file's last rows if they look like totals or notes, or to keep them. Default: refused where they may be either."),
  SHEET(
      Form.NAME,
      "The sheet of a workbook to read. Default: the only visible one that holds a table."),
  ABSENT_FIELDS(
      Form.CHOICE,
      "What a JSON change record or a Python dict means by leaving a field out: keep the stored value, or clear it. Default: refused where it would erase a value."),
  ARCHIVE(Form.FOLDER, "The folder that loaded files move to, under yyyyMMdd/.", REPLACE);

  /** What an option's value looks like. */
  public enum Form {
    STRATEGY,
    COLUMN,
    COLUMNS,
    TABLES,
    PARTITIONS,
    CONDITIONS,
    SQL,
    DISTANCE,
    CHUNK,
    COUNT,
    AGE,
    SIZE,
    IDENTIFIER,
    FLAG,
    URL,
    FOLDER,
    FILE,
    NAME,
    CHOICE,
    /** A list of choices. */
    CHOICES,
    TYPES,
    /** A mapping, or a list of {@code name=value}. */
    PAIRS,
    CHARACTER,
    VALUE;

    /** Whether it is a list whose items may also be written with commas between them. */
    public boolean isNameList() {
      return this == COLUMNS
          || this == TABLES
          || this == PARTITIONS
          || this == TYPES
          || this == CHOICES
          || this == PAIRS;
    }

    public boolean isList() {
      return isNameList() || this == CONDITIONS;
    }
  }

  /** A name that suits a PostgreSQL replication slot, and needs no quotes in SQL. */
  public static final String IDENTIFIER_PATTERN = "[a-z_][a-z0-9_]{0,62}";

  public static final List<String> MASKS = List.of("hash", "clear");

  public static final int MAX_CONNECTIONS = 32;

  public static final List<String> ON = List.of("true", "yes", "on");
  public static final List<String> OFF = List.of("false", "no", "off");

  private final Form form;
  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<Strategy> notFor;

  Option(Form form, String description, Strategy... notFor) {
    this.form = form;
    this.description = description;
    this.notFor = List.of(notFor);
  }

  public static Option parse(String name) {
    return Choices.find(
        values(), name, "Unknown option \"%s\".".formatted(name), OtherTools.OPTIONS::suggest);
  }

  public Form form() {
    return form;
  }

  public String description() {
    return description;
  }

  boolean appliesTo(Strategy strategy) {
    return !notFor.contains(strategy);
  }

  /** True if the option only reduces what is read, so that ignoring it cannot lose data. */
  boolean onlyNarrowsReads() {
    return this == CURSOR || this == LOOKBACK || this == INITIAL_VALUE;
  }

  /** Splits a value at its commas if this option takes a list of names. */
  public List<String> items(String text) {
    String comma =
        switch (form) {
          // Do not split at a comma inside parentheses, as in bucket(16, id).
          case PARTITIONS, TYPES -> ",(?![^(]*\\))";
          // A value may hold commas, so split only where the next name and its = follow.
          case PAIRS -> ",(?=[^,=]+=)";
          default -> ",";
        };
    return form.isNameList()
        ? Arrays.stream(text.split(comma, -1)).map(String::strip).toList()
        : List.of(text);
  }

  /** Throws if a value does not have the form that this option takes. */
  void check(List<String> values) {
    if (values.size() > 1 && !form.isList()) {
      throw Errors.usage("%s takes one value, not a list.", this);
    }
    for (String value : values) {
      if (form == Form.CHARACTER ? value.isEmpty() : value.isBlank()) {
        throw Errors.usage("%s has an empty value. Give one, or write null to unset it.", this);
      }
      switch (form) {
        case STRATEGY -> Strategy.parse(value);
        case DISTANCE -> Lookback.parse(value);
        case CHUNK -> ChunkSize.parse(value);
        case FLAG -> isOn(value);
        case CHOICE, CHOICES -> position(value);
        case TYPES -> DeclaredType.parse(value);
        case COUNT -> count(value);
        case AGE -> Lookback.parseDuration(value, this);
        case SIZE -> ByteSize.parse(value, toString());
        case IDENTIFIER -> {
          if (!value.matches(IDENTIFIER_PATTERN)) {
            throw Errors.usage(
                "%s is up to 63 lower-case letters, digits and underscores, with no digit first, not \"%s\".",
                this, value);
          }
        }
        case SQL, CONDITIONS -> {
          Optional<String> problem = UserSql.problem(value);
          if (problem.isPresent()) {
            throw Errors.usage("%s %s. Correct its SQL.", this, problem.get());
          }
        }
        default -> {}
      }
    }
    if (form == Form.PAIRS) {
      for (String value : pairs(values).values()) {
        if (this == MASK && !MASKS.contains(value)) {
          throw Errors.usage("mask cannot be \"%s\". %s", value, Words.suggest(value, MASKS));
        }
      }
    }
  }

  /** Splits each {@code name=value} at its first equals sign, and keeps their order. */
  Map<String, String> pairs(List<String> values) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String pair : values) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
        throw Errors.usage("%s takes name=value, not \"%s\".", this, pair);
      } else if (pairs.put(parts[0].strip(), parts[1].strip()) != null) {
        throw Errors.usage("%s names \"%s\" twice. Keep one.", this, parts[0].strip());
      }
    }
    return Collections.unmodifiableMap(pairs);
  }

  /**
   * Returns the allowed values in the order of their enum, or an empty list if this option is not a
   * choice.
   */
  public List<String> choices() {
    return switch (this) {
      case STRATEGY -> spellings(Strategy.values());
      case CAPTURE -> spellings(CaptureMethod.values());
      case COPY_SCHEMA -> spellings(SchemaPart.Type.values());
      case NAMING -> spellings(Naming.values());
      case ABSENT_FIELDS -> spellings(AbsentFields.values());
      case FOOTER -> List.of("skip", "keep");
      case ON_BAD_VALUE -> spellings(OnBadValue.values());
      case ON_SCHEMA_CHANGE -> spellings(OnSchemaChange.values());
      default -> List.of();
    };
  }

  private static List<String> spellings(Enum<?>[] choices) {
    return Arrays.stream(choices)
        .map(choice -> choice.toString().toLowerCase(Locale.ROOT))
        .toList();
  }

  /** Returns the index of a value in {@link #choices}, or throws if it is not one of them. */
  int position(String value) {
    int chosen = choices().indexOf(value.toLowerCase(Locale.ROOT));
    if (chosen < 0) {
      throw Errors.usage("%s cannot be \"%s\". %s", this, value, Words.suggest(value, choices()));
    }
    return chosen;
  }

  long count(String value) {
    if (!value.replace("_", "").matches("\\d{1,15}")) {
      throw Errors.usage("%s is a whole number, not \"%s\".", this, value);
    }
    long count = Long.parseLong(value.replace("_", ""));
    if (this == CONNECTIONS && (count < 1 || count > MAX_CONNECTIONS)) {
      throw Errors.usage("%s is from 1 to %s, not %s.", this, MAX_CONNECTIONS, value);
    }
    return count;
  }

  boolean isOn(String value) {
    String word = value.toLowerCase(Locale.ROOT);
    if (!ON.contains(word) && !OFF.contains(word)) {
      throw Errors.usage("%s is true or false, not \"%s\".", this, value);
    }
    return ON.contains(word);
  }

  /** The name as a pipeline file spells it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
