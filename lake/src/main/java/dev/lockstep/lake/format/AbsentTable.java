package dev.lockstep.lake.format;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A table that does not exist yet. */
public record AbsentTable(Function<Leftovers, Draft> drafts) implements TableVersion {
  @Override
  public boolean exists() {
    return false;
  }

  @Override
  public String incarnation() {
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
  public Shape shape() {
    throw new IllegalStateException("The table does not exist");
  }

  @Override
  public List<TableFile> files() {
    return List.of();
  }

  @Override
  public void requireWritable() {}

  @Override
  public Draft draft(Leftovers leftovers) {
    return drafts.apply(leftovers);
  }
}
