package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The bar is drawn by another thread, so tests wait for a frame; the limit only ends a hang. */
@Timeout(30)
final class BarProgressTest {
  private static final String CLEAR = "\r\033[K";
  private static final int COLUMNS = 100;

  private final StringWriter screen = new StringWriter();
  private final PrintWriter err = new PrintWriter(screen);
  private final BarProgress progress = new BarProgress(err, COLUMNS);

  @AfterEach
  void closeBar() {
    progress.close();
  }

  @Test
  void runThatReadsNoRowsDrawsNothing() {
    progress.update("orders", "reading", 0, 1000);
    progress.update("orders", "merging", 5, 1000);
    progress.finish("orders");

    assertThat(screen.toString()).isEmpty();
  }

  @Test
  void barFitsItsLineAndIsErasedAtTheEnd() throws InterruptedException {
    progress.update("orders", "reading", 250, 1000);

    assertThat(frameWith("orders reading"))
        .contains("25%", "250/1000", "rows/s")
        .hasSizeLessThan(COLUMNS);

    progress.finish("orders");
    assertThat(screen.toString()).endsWith(CLEAR).doesNotContain("\n");
  }

  @Test
  void tablesThatRunAtOnceShareOneBar() throws InterruptedException {
    progress.update("orders", "reading", 250, 1000);
    progress.update("lines", "reading", 750, 1000);

    assertThat(frameWith("2 tables")).contains("1000/2000");
  }

  @Test
  void warningGetsALineOfItsOwn() throws InterruptedException {
    progress.update("orders", "reading", 250, 1000);
    frameWith("orders");

    progress.interrupt(() -> err.print("warning\n"));

    assertThat(screen.toString()).contains(CLEAR + "warning\n");
  }

  /** The frame after the first with these words, which may have been drawn in mid-update. */
  private String frameWith(String words) throws InterruptedException {
    while (true) {
      List<String> frames =
          Stream.of(screen.toString().split(Pattern.quote(CLEAR)))
              .filter(frame -> frame.contains(words))
              .toList();
      if (frames.size() > 1) {
        return frames.get(1);
      }
      Thread.sleep(20);
    }
  }
}
