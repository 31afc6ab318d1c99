package dev.lockstep.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WordsTest {
  @Test
  void aLongValueIsCutBetweenCharacters() {
    String face = Character.toString(0x1F600);
    String fits = "x".repeat(59) + face;
    assertThat(Words.value(fits)).isEqualTo(fits);
    assertThat(Words.value(fits + "y")).isEqualTo(fits + "…");
  }
}
