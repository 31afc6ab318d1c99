package dev.lockstep.engine;

import dev.lockstep.pipeline.OnBadValue;
import java.io.Serializable;
import java.util.List;

/**
 * What a read does with a {@link BadValueException}. Unless the policy is to fail, the value
 * becomes NULL and is described in the last column of the read, which is text.
 *
 * @param key the positions of the key columns
 * @param version the position of the version column, or -1
 */
public record BadValuePolicy(OnBadValue policy, List<Integer> key, int version)
    implements Serializable {
  public static final BadValuePolicy NONE = new BadValuePolicy(OnBadValue.FAIL, List.of(), -1);
}
