package dev.lockstep.connector;

import dev.lockstep.engine.Engine;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** An open source, which is only ever read. Not thread-safe. */
public interface Source extends AutoCloseable {
  /** The engine that reads it. */
  Engine engine();

  /** The tables that a wildcard can stand for. */
  List<String> tables();

  /** Tells this database from others, whatever its address. Holds no secret. */
  String identity();

  /** The present, in the zone that the source's zoneless times are taken to be in. */
  default OffsetDateTime now() {
    return OffsetDateTime.now(ZoneOffset.UTC);
  }

  /**
   * The ids of the other sessions' transactions that are open now, and so may yet commit rows with
   * an earlier time. Empty if the source cannot show them all.
   */
  default Optional<List<String>> openTransactions() {
    return Optional.empty();
  }

  /**
   * How far a table's history has got, for {@link #describeLag}. Empty if the source cannot tell.
   */
  default Optional<Json> position(String table) {
    return Optional.empty();
  }

  /**
   * What the source is, such as "a standby that has not caught up", if it lacks changes that it had
   * at an earlier {@link #position}.
   */
  default Optional<String> describeLag(String table, Json position) {
    return Optional.empty();
  }

  /**
   * Finds a table; refuses a name that it lacks.
   *
   * @param ledger the files to leave out, if the table keeps a ledger of them
   */
  SourceTable table(String name, TypeHints hints, Optional<LoadedFiles> ledger);

  /** Where a table's loaded files go; refuses a folder from which they would be read again. */
  default Archive archive(String table, Endpoint folder) {
    throw Errors.refused(
        "archive moves files, and the source is a database. Remove it, or set it to null.");
  }

  /** The batches that a table was loaded from and that can still be found, in their order. */
  default List<KeptBatch> keptBatches(
      String table, Optional<Endpoint> archive, List<SourceFile> ledger) {
    return List.of();
  }

  /** Finds the columns of a query in parentheses. */
  SourceTable query(String query);

  @Override
  void close();
}
