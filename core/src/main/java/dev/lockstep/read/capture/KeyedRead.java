package dev.lockstep.read.capture;

import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.SourceQuery;
import dev.lockstep.read.Stage;
import dev.lockstep.read.deletes.DeleteSearch;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Stages the rows of changed keys, and finds the keys that no longer have a row. */
public record KeyedRead(TableContext context, SourceQuery query) {
  /**
   * Reads all batches. A key that is in several of them is read several times, so this returns
   * empty if there is no telling such copies from rows that really repeat a key.
   */
  public Optional<Stage> stage(Iterator<ChangedRows.KeyBatch> batches) {
    TableMapping mapping = query.mapping();
    ChangedRows.KeyBatch first = batches.next();
    boolean hasCopies = batches.hasNext();
    if (hasCopies && !mapping.sourceProvesKey()) {
      return Optional.empty();
    }
    MergeEngine engine = context.engine();
    StagedKeys keys = new StagedKeys(context, mapping);
    String table = engine.scratch(Stage.NAME, mapping.staged());
    long rows = load(first, table, keys, 0);
    boolean mayBeRespelled = StagedKeys.mayBeRespelled(context, mapping, first);
    while (batches.hasNext()) {
      ChangedRows.KeyBatch batch = batches.next();
      rows += load(batch, table, keys, rows);
      mayBeRespelled |= StagedKeys.mayBeRespelled(context, mapping, batch);
    }
    if (hasCopies) {
      table = withoutCopies(table);
      rows = engine.count("SELECT count(*) FROM " + table);
    }
    return Optional.of(
        mayBeRespelled
            ? new DeleteSearch(context, query).complete(new Stage(table, rows))
            : new Stage(table, rows, converted -> deleted(keys, converted)));
  }

  private long load(ChangedRows.KeyBatch batch, String table, StagedKeys keys, long before) {
    context.recorder().progress("reading", before, 0);
    keys.add(batch.relation());
    return context
        .engine()
        .load(
            table,
            query.mapping().staged(),
            query.keyedRequest(
                read -> context.recorder().progress("reading", before + read, 0),
                batch.condition()));
  }

  /** The copies come from one snapshot, so any of them will do. */
  private String withoutCopies(String table) {
    Dialect dialect = context.engine().dialect();
    TableMapping mapping = query.mapping();
    List<Column> key =
        mapping.rules().key().stream()
            .map(part -> Columns.get(mapping.staged(), part.name()))
            .toList();
    return context
        .engine()
        .scratch(
            "_lockstep_distinct",
            """
            SELECT %s FROM (
              SELECT source.*, row_number() OVER (PARTITION BY %s%s) AS _lockstep_copy
              FROM %s AS source) AS _lockstep_rows
            WHERE _lockstep_copy = 1 OR %s"""
                .formatted(
                    Sql.list(mapping.staged(), dialect::quote),
                    new Equality(dialect).partition("source", key),
                    dialect.arbitraryOrder(),
                    table,
                    new KeyCheck(context.engine(), key).anyNull()));
  }

  /** The source may match keys loosely, so the destination's engine decides which have no row. */
  private KeySet deleted(StagedKeys keys, ConvertedRows converted) {
    List<Column> key = converted.rules().key();
    return keys.as(key)
        .without(new KeySet(context.engine(), converted.allRows(), key), "_lockstep_deleted");
  }
}
