package dev.lockstep.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WordsTest {
  @Test
  void aLongValueIsCutBetweenCharacters() {
    String face = Character.toString(0x1F600);
    String fits = "x".repeat(59) + face;
    assertThat(Message.of(Words.value(fits)).full()).isEqualTo(fits);
    assertThat(Message.of(Words.value(fits + "y")).full()).isEqualTo(fits + "…");
  }
}
