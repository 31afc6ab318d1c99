package dev.lockstep.sql.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.connector.capture.ChangedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class KeyBufferTest {
  private final List<List<String>> read = new ArrayList<>();

  private KeyBuffer.Changed since(KeyBuffer buffer, long position, long unseen, long maxKeys) {
    KeyBuffer.Changed changed =
        buffer.since(
            position,
            transaction -> transaction != unseen,
            maxKeys,
            keys -> {
              read.addAll(keys);
              return new ChangedRows.KeyBatch("", "");
            });
    if (changed.rows() instanceof ChangedRows.Keys keys) {
      keys.batches().forEachRemaining(batch -> {});
    }
    return changed;
  }

  private static KeyBuffer filled(int keys) {
    KeyBuffer buffer = new KeyBuffer();
    for (int key = 0; key < keys; key++) {
      buffer.add(new KeyBuffer.Commit(key, key), List.of("é" + key, ""));
    }
    return buffer;
  }

  @Test
  void keysOnDiskComeBackWholeAndInOrderOverSeveralBatches() {
    try (KeyBuffer buffer = filled(300_000)) {
      buffer.discardBefore(5);

      assertThat(since(buffer, 10, 77, Long.MAX_VALUE).firstUnseen()).hasValue(77);

      assertThat(read)
          .isEqualTo(IntStream.range(10, 300_000).mapToObj(key -> List.of("é" + key, "")).toList());
    }
  }

  @Test
  void keyThatChangesOftenCountsOnce() {
    try (KeyBuffer buffer = filled(2)) {
      IntStream.range(2, 100)
          .forEach(
              position -> buffer.add(new KeyBuffer.Commit(position, position), List.of("é0", "")));

      assertThat(since(buffer, 0, -1, 2).rows()).isInstanceOf(ChangedRows.Keys.class);
      assertThat(since(buffer, 0, -1, 1).rows()).isInstanceOf(ChangedRows.TooMany.class);
    }
  }

  @Test
  void gapMattersOnlyUntilThePositionHasPassedIt() {
    try (KeyBuffer buffer = filled(2)) {
      buffer.addGap(new KeyBuffer.Commit(2, 2), "it was truncated.");

      assertThat(since(buffer, 2, -1, 0).rows())
          .isEqualTo(new ChangedRows.Unknown("it was truncated."));
      assertThat(since(buffer, 3, -1, 0).rows()).isEqualTo(new ChangedRows.None());
    }
  }
}
