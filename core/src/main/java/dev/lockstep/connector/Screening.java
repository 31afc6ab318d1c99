package dev.lockstep.connector;

import dev.lockstep.pipeline.OnBadValue;
import java.io.Serializable;
import java.util.List;

/**
 * What a read does with a {@link BadValue}. Unless the policy is to fail, the value becomes NULL
 * and is described in the last column of the read, which is text.
 *
 * @param key the positions of the key columns
 * @param version the position of the version column, or -1
 */
public record Screening(OnBadValue policy, List<Integer> key, int version) implements Serializable {
  public static final Screening NONE = new Screening(OnBadValue.FAIL, List.of(), -1);
}
