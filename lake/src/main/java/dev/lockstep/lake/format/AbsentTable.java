package dev.lockstep.lake.format;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A table that does not exist yet. */
public record AbsentTable(Function<UncommittedFiles, PendingCommit> newCommit)
    implements TableVersion {
  @Override
  public boolean exists() {
    return false;
  }

  @Override
  public String tableId() {
    return "";
  }

  @Override
  public Optional<String> state() {
    return Optional.empty();
  }

  @Override
  public String stateRemedy() {
    return "";
  }

  @Override
  public LakeSchema schema() {
    throw new IllegalStateException("The table does not exist");
  }

  @Override
  public List<TableFile> files() {
    return List.of();
  }

  @Override
  public void requireWritable() {}

  @Override
  public PendingCommit newCommit(UncommittedFiles uncommitted) {
    return newCommit.apply(uncommitted);
  }
}
