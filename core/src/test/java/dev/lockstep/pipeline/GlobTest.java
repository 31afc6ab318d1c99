package dev.lockstep.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class GlobTest {
  @Property(seed = "1", tries = 5000)
  void agreesWithARegularExpression(
      @ForAll @Chars({'a', 'b', '*', '?'}) @StringLength(max = 6) String pattern,
      @ForAll @Chars({'a', 'b', '*'}) @StringLength(max = 7) String name) {
    assertThat(Glob.matches(pattern, name))
        .isEqualTo(name.matches(pattern.replace('?', '.').replace("*", ".*")));
  }

  @ParameterizedTest
  @CsvSource({
    "a.c, abc, false",
    "[ab], a, false",
    "[ab], [ab], true",
    "dim_*, DIM_x, false",
    "a?o, año, true",
    "a?b, a😀b, true"
  })
  void onlyStarAndQuestionMarkAreSpecial(String pattern, String name, boolean matches) {
    assertThat(Glob.matches(pattern, name)).isEqualTo(matches);
  }
}
