package dev.lockstep.connector;

import dev.lockstep.pipeline.OnBadValue;
import java.io.Serializable;
import java.util.List;

/**
 * What a reading does with a {@link BadValue}. Unless it fails, the value becomes NULL, and the
 * reading's last column, a text, says what it was.
 *
 * @param key the positions of the columns that tell the row
 * @param version the position of the version, or -1
 */
public record Screening(OnBadValue policy, List<Integer> key, int version) implements Serializable {
  public static final Screening NONE = new Screening(OnBadValue.FAIL, List.of(), -1);
}
