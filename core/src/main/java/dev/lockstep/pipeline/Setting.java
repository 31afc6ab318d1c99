package dev.lockstep.pipeline;

import dev.lockstep.text.Secrets;
import java.nio.file.Path;
import java.util.List;

/**
 * One option's value, and where it was set.
 *
 * @param values empty if the option was unset with {@code null}
 * @param origin the prefix for a message about it, such as "lockstep.yaml, line 7: "
 * @param folder the folder against which its relative paths are resolved
 */
public record Setting(List<String> values, Level level, String origin, Path folder) {
  /** Later levels win. */
  public enum Level {
    DEFAULT,
    TABLE,
    OVERRIDE
  }

  @Override
  public String toString() {
    return Secrets.mask(values.toString());
  }
}
