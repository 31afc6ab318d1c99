package dev.lockstep.memory;

import static dev.lockstep.Refusals.assertRefused;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ObjectRowsTest {
  @Test
  void aNameThatIsGoneTheSecondTimeIsNotTakenForNull() {
    Map<String, Object> row = new HashMap<>(Map.of("id", 1, "name", "bolt"));
    MemoryRows rows = ObjectRows.of(List.of(row));
    row.remove("name");
    assertRefused(() -> rows.open().next(), "not the same the second time");
  }
}
