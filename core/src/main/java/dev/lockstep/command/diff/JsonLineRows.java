package dev.lockstep.command.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.Rows;
import dev.lockstep.text.Json;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows of text columns, from lines that each hold a JSON array. Not thread-safe. */
final class JsonLineRows implements Rows {
  private final Iterator<String> lines;
  private List<@Nullable String> row = List.of();

  JsonLineRows(Iterator<String> lines) {
    this.lines = lines;
  }

  @Override
  public boolean next() {
    if (!lines.hasNext()) {
      return false;
    }
    row = Json.parseTexts(lines.next());
    return true;
  }

  @Override
  public boolean isNull(int column) {
    return row.get(column) == null;
  }

  @Override
  public long asLong(int column) {
    throw new UnsupportedOperationException("Every column is text.");
  }

  @Override
  public double asDouble(int column) {
    throw new UnsupportedOperationException("Every column is text.");
  }

  @Override
  public byte[] asBytes(int column) {
    return requireNonNull(row.get(column)).getBytes(UTF_8);
  }

  @Override
  public void close() {}
}
