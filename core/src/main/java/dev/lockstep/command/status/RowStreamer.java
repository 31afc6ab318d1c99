package dev.lockstep.command.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.RowReceiver;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Rows;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Streams a destination table's rows as text. */
final class RowStreamer {
  private RowStreamer() {}

  /** Returns how many rows it sent. */
  static long send(
      String name,
      MergeEngine engine,
      String relation,
      TableSchema schema,
      long limit,
      RowReceiver to) {
    Dialect dialect = engine.dialect();
    List<Column> columns = schema.columns();
    ColumnType text = dialect.type(Kind.TEXT);
    StringJoiner list = new StringJoiner(", ");
    for (int i = 0; i < columns.size(); i++) {
      list.add(
          dialect.asText(dialect.of("shown", columns.get(i)), columns.get(i).type())
              + " AS "
              + ReadRequest.alias(i));
    }
    String order = Sql.list(schema.primaryKey(), column -> "shown." + dialect.quote(column));
    String query =
        "SELECT %s FROM %s AS shown%s LIMIT %s"
            .formatted(list, relation, order.isEmpty() ? "" : " ORDER BY " + order, limit);
    List<Column> texts = columns.stream().map(column -> column.withType(text)).toList();
    long sent = 0;
    try (Rows rows =
        new ReadRequest(engine, query, texts, read -> {})
            .rows(Collections.nCopies(texts.size(), text), dialect)) {
      to.columns(name, Columns.names(columns), columns.stream().map(RowStreamer::content).toList());
      for (; rows.next(); sent++) {
        List<@Nullable String> values = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
          values.add(rows.isNull(i) ? null : new String(rows.asBytes(i), UTF_8));
        }
        to.row(values);
      }
    }
    return sent;
  }

  private static RowReceiver.Content content(Column column) {
    Kind kind = column.type().kind();
    if (kind.isNumber()) {
      return RowReceiver.Content.NUMBER;
    }
    return kind == Kind.BOOLEAN ? RowReceiver.Content.BOOLEAN : RowReceiver.Content.TEXT;
  }
}
