package dev.lockstep.sql;

import dev.lockstep.connector.MissingTable;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.connector.TypeHints;
import dev.lockstep.connector.ledger.LoadedFiles;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.text.Words;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A database as a source. Not thread-safe. */
public class JdbcSource implements Source {
  protected final Catalog catalog;
  private final Runnable closing;
  private @Nullable String identity;

  /**
   * Creates a source that runs {@code closing} when it is closed. That should close the engine,
   * unless the engine is shared with the destination.
   */
  public JdbcSource(Catalog catalog, Runnable closing) {
    this.catalog = catalog;
    this.closing = closing;
  }

  @Override
  public SourceEngine engine() {
    return catalog.engine();
  }

  @Override
  public List<String> tables() {
    return catalog.tables();
  }

  @Override
  public String identity() {
    if (identity == null) {
      identity = catalog.identity();
    }
    return identity;
  }

  @Override
  public SourceTable table(String name, TypeHints hints, Optional<LoadedFiles> ledger) {
    Catalog.Entry entry =
        catalog
            .find(name)
            .or(() -> inAnotherCase(name))
            .or(() -> inAnotherSchema(name))
            .orElseThrow(
                () ->
                    MissingTable.failure(
                        "The source has no table \"%s\" in %s. %s",
                        name, catalog.schema(), Words.suggest(name, tables())));
    return typed(entry);
  }

  protected SourceTable typed(Catalog.Entry entry) {
    return typed(entry.relation(), entry.schema());
  }

  private Optional<Catalog.Entry> inAnotherCase(String name) {
    List<String> alike = tables().stream().filter(name::equalsIgnoreCase).toList();
    return alike.size() == 1 ? catalog.find(alike.get(0)) : Optional.empty();
  }

  private Optional<Catalog.Entry> inAnotherSchema(String name) {
    int dot = name.indexOf('.');
    return dot <= 0
        ? Optional.empty()
        : catalog
            .inSchema(name.substring(0, dot))
            .flatMap(other -> other.find(name.substring(dot + 1)));
  }

  @Override
  public SourceTable query(String query) {
    return typed(query, TableSchema.of(catalog.describe(query)));
  }

  /**
   * Returns the source table for a relation. Subclasses override this if the values can have other
   * types than the declared ones, or if reading the relation needs preparation.
   */
  protected SourceTable typed(String relation, TableSchema declared) {
    return SourceTable.of(relation, declared);
  }

  @Override
  public void close() {
    closing.run();
  }
}
