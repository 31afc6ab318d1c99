package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Destinations that keep times or decimals as text still have later files read like the first. */
@ParameterizedClass
@ValueSource(strings = {"sqlite", "mariadb", "delta"})
final class LaterFilesTest extends InboxFolder {
  @Test
  void laterFileIsReadLikeTheFirst() throws IOException {
    Pipeline sales = table("sales").option("key", "id");
    write("sales/monday.csv", "id;day;total\n1;25/03/2026;1.234,75\n");
    sync(sales).counted(inserted(1));
    write("sales/tuesday.csv", "id;day;total\n2;26/03/2026;7,25\n");

    sync(sales).counted(inserted(1));

    assertThat(destination.rows("select id from sales where total > 20")).containsExactly("1");
    assertRows("select id, day, total from sales", "1|2026-03-25|1234.75", "2|2026-03-26|7.25");
  }
}
