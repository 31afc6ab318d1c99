package dev.lockstep.state;

import dev.lockstep.TableCheck;
import java.util.List;

/** What a check left out, as {@link TableCheck} describes it. */
public record Uncompared(long rows, List<String> columns) {
  public static final Uncompared NONE = new Uncompared(0, List.of());
}
