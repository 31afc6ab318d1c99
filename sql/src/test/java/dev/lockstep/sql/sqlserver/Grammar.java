package dev.lockstep.sql.sqlserver;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.SelectItem;
import net.sf.jsqlparser.util.TablesNamesFinder;

/**
 * Judges a query as SQL Server would. JSqlParser takes many dialects at once, so what Transact-SQL
 * lacks of the others is refused here, under the server's error numbers.
 */
final class Grammar extends TablesNamesFinder<Void> {
  private static final Pattern FOREIGN =
      Pattern.compile(
          "(?i)\\b(LIMIT|TRUE|FALSE|ILIKE|NULLS (FIRST|LAST)|FILTER|IS (NOT )?DISTINCT)\\b|\\|\\||::|\\(\\s*WITH\\b|,\\s*[^(),]*\\)\\s+IN\\b");
  private static final Pattern CONDITION =
      Pattern.compile(".*\\.(relational|conditional)\\..*|.*NotExpression");
  private static final Set<String> PASSED = ConcurrentHashMap.newKeySet();

  private final List<SQLException> faults = new ArrayList<>();

  private Grammar() {}

  static void check(String sql) throws SQLException {
    boolean isNoQuery =
        sql.matches("BEGIN TRANSACTION|" + H2Database.COMMIT)
            || TrackedChanges.isAdministration(sql);
    if (isNoQuery || PASSED.contains(sql)) {
      return;
    }
    Matcher foreign = FOREIGN.matcher(sql.replaceAll("--.*|'[^']*'|\\[(?:[^]]|]])*]", "x"));
    if (foreign.find()) {
      throw fault(102, "Incorrect syntax near '" + foreign.group() + "'.");
    }
    Grammar grammar = new Grammar();
    try {
      // The parser knows no doubled bracket, and no CHANGETABLE.
      grammar.getTables(
          CCJSqlParserUtil.newParser(
                  TrackedChanges.CHANGETABLE.matcher(sql).replaceAll("$1").replace("]]", "_"))
              .withSquareBracketQuotation(true)
              .withAllowComplexParsing(true)
              .Statement());
    } catch (ParseException e) {
      throw fault(
          102, "Incorrect syntax: " + e.getMessage().lines().findFirst().orElse("") + " in " + sql);
    }
    if (!grammar.faults.isEmpty()) {
      throw grammar.faults.get(0);
    }
    PASSED.add(sql);
  }

  private static SQLException fault(int number, String message) {
    return new SQLException(message, StandIn.OWN_STATE, number);
  }

  @Override
  public <S> Void visit(PlainSelect select, S context) {
    for (SelectItem<?> item : select.getSelectItems()) {
      Expression value = item.getExpression();
      while (value instanceof ParenthesedExpressionList<?> enclosed) {
        value = enclosed.get(0);
      }
      if (CONDITION.matcher(value.getClass().getName()).matches()) {
        faults.add(fault(102, "A condition is no value: " + item));
      }
    }
    if (select.getOffset() != null && select.getOrderByElements() == null) {
      faults.add(fault(102, "OFFSET needs ORDER BY."));
    }
    if (select.getFromItem() instanceof ParenthesedSelect derived) {
      checkDerived(derived);
    }
    return super.visit(select, context);
  }

  private void checkDerived(ParenthesedSelect derived) {
    if (derived.getAlias() == null) {
      faults.add(fault(102, "A derived table needs an alias."));
    }
    if (derived.getSelect() instanceof PlainSelect inner) {
      if (inner.getOrderByElements() != null
          && inner.getTop() == null
          && inner.getOffset() == null) {
        faults.add(fault(1033, "The ORDER BY clause is invalid in derived tables."));
      }
      for (SelectItem<?> item : inner.getSelectItems()) {
        if (item.getAlias() == null
            && !(item.getExpression() instanceof net.sf.jsqlparser.schema.Column)
            && !(item.getExpression() instanceof AllColumns)) {
          faults.add(fault(8155, "No column name was specified for " + item + "."));
        }
      }
    }
  }
}
