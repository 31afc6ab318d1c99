package dev.lockstep.lake.files;

import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.connector.TypeHints;
import dev.lockstep.connector.ledger.LoadedFiles;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.lake.files.inbox.FileSlice;
import java.util.List;
import java.util.Optional;

/** One batch of an inbox as a source, so that it can be loaded again. It ignores the ledger. */
record SliceSource(FileSource files, List<FileSlice> slices) implements Source {
  @Override
  public SourceEngine engine() {
    return files.engine();
  }

  @Override
  public List<String> tables() {
    return files.tables();
  }

  @Override
  public String identity() {
    return files.identity();
  }

  @Override
  public SourceTable table(String name, TypeHints hints, Optional<LoadedFiles> ledger) {
    return files.reader(hints).readSlices(slices);
  }

  @Override
  public SourceTable query(String query) {
    return files.query(query);
  }

  /** Does nothing, because the inbox's source owns all the resources. */
  @Override
  public void close() {}
}
