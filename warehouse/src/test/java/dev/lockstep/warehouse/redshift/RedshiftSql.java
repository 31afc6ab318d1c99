package dev.lockstep.warehouse.redshift;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns Redshift's SQL into PostgreSQL's, and refuses what Redshift does not have. */
final class RedshiftSql {
  /** What the stand-in adds to PostgreSQL. A key is declared, and never enforced. */
  static final List<String> SET_UP =
      List.of(
          "create function pg_catalog.from_hex(text) returns bytea immutable return decode($1, 'hex')",
          "create function pg_catalog.to_hex(bytea) returns text immutable return encode($1, 'hex')",
          "create function pg_catalog.strtol(text, int) returns bigint immutable return ('x' || lpad($1, 16, '0'))::bit(64)::bigint",
          "create function pg_catalog.micros_between(timestamp, timestamp) returns bigint immutable return extract(epoch from $2 - $1) * 1000000",
          "create function pg_catalog.collated(text, text) returns text immutable return $1",
          "create function pg_catalog.replace_all(text, text, text) returns text immutable return regexp_replace($1, $2, $3, 'g')",
          """
          create function pg_catalog.try_cast(anycompatible, anyelement, text, out result anyelement)
          language plpgsql as $$ begin
            execute format('select cast($1 as %s)', $3) using $1 into result;
          exception when data_exception then result := null; end $$""",
          """
          create function pg_catalog.explained(text) returns setof text language plpgsql as $$
          declare step text; begin
            for step in execute 'explain ' || $1 loop
              return next case when exists (select from pg_class
                where relrowsecurity and step like '%Scan on ' || relname || ' %')
                then 'XN RLS SecureScan source' else step end;
            end loop;
          end $$""",
          """
          create function pg_catalog.ignore_keys() returns event_trigger language plpgsql as $$ begin
            update pg_index set indisready = false, indisvalid = false from pg_class
            where pg_class.oid = indrelid and relkind = 'r' and indrelid >= 16384 and indisready;
          end $$""",
          "create event trigger ignore_keys on ddl_command_end execute function ignore_keys()");

  private static final Pattern QUOTED =
      Pattern.compile("'(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"]++|\"\")*+\"", Pattern.DOTALL);

  /**
   * Functions of Redshift's compute nodes, its catalog functions, and words before a parenthesis.
   */
  private static final Set<String> BEFORE_PARENTHESIS =
      Set.of(
          ("abs ascii cast chr coalesce collate count datediff dense_rank first_value from_hex greatest least left length"
                  + " lower lpad max md5 min mod nullif position power rank regexp_replace right row_number rtrim strtol"
                  + " substring sum to_hex trim try_cast upper array_to_string obj_description pg_get_expr has_schema_privilege"
                  + " char numeric varchar all and as by case distinct else exists from in join key not on or over"
                  + " select then values when where for between")
              .split(" "));

  private static final Pattern CALL = Pattern.compile("\\b([a-z_]\\w*)\\s*\\(");

  private static final Pattern MISSING =
      Pattern.compile(
          "\\b(window \\w+ as|on conflict|is distinct from|returning|savepoint|as text\\b|from \\(values"
              + "|if not exists \\S+ as|ctid|current_timestamp|alter column \\S+ type (?!varchar)"
              + "|delete from \\S+ (?!where|using)\\w|1e300|numeric\\(38,38"
              + "|distinct cast\\(\\S+ as varchar\\(\\d+\\)\\) from"
              + "|(time|timestamp|timestamptz)\\(\\d)");

  private RedshiftSql() {}

  static String translate(String sql) {
    // The driver's own catalog queries are PostgreSQL's.
    if (sql.contains("pg_catalog.")) {
      return sql;
    }
    if (sql.startsWith("EXPLAIN ")) {
      return "select explained($plan$" + translate(sql.substring("EXPLAIN ".length())) + "$plan$)";
    }
    List<String> quoted = new ArrayList<>();
    String bare =
        QUOTED
            .matcher(sql)
            .replaceAll(
                found -> {
                  String text = found.group();
                  quoted.add(
                      text.startsWith("'") ? text : RedshiftDialect.INSTANCE.foldedName(text));
                  return "§" + (quoted.size() - 1) + "§";
                })
            .toLowerCase(Locale.ROOT);
    Optional<String> missing =
        Stream.concat(
                MISSING.matcher(bare).results().map(MatchResult::group),
                CALL.matcher(bare)
                    .results()
                    .map(call -> call.group(1))
                    .filter(name -> !BEFORE_PARENTHESIS.contains(name)))
            .findFirst();
    if (missing.isPresent()) {
      return "\"Redshift lacks " + missing.get().replace('"', ' ') + "\"";
    }
    String postgres =
        tryCasts(bare)
            .replace("collate(", "collated(")
            .replace("datediff(microsecond, ", "micros_between(")
            .replace("regexp_replace(", "replace_all(")
            .replace("varbyte", "bytea")
            .replace("sysdate", "localtimestamp")
            .replace("set enable_", "set redshift.enable_");
    return Pattern.compile("§(\\d+)§")
        .matcher(postgres)
        .replaceAll(mark -> Matcher.quoteReplacement(quoted.get(Integer.parseInt(mark.group(1)))));
  }

  private static String tryCasts(String sql) {
    int start = sql.lastIndexOf("try_cast(");
    if (start < 0) {
      return sql;
    }
    int end = sql.indexOf('(', start) + 1;
    for (int depth = 1; depth > 0; end++) {
      depth += sql.charAt(end) == '(' ? 1 : sql.charAt(end) == ')' ? -1 : 0;
    }
    int as = sql.lastIndexOf(" as ", end - 1);
    String type = sql.substring(as + " as ".length(), end - 1);
    return tryCasts(
        "%s\"try_cast\"(%s, null::%3$s, '%3$s')%4$s"
            .formatted(
                sql.substring(0, start),
                sql.substring(start + "try_cast(".length(), as),
                type,
                sql.substring(end)));
  }
}
