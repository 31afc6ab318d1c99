package dev.lockstep.testing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.TableCheck;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.ReferenceModel.Setup;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TableStory} under {@code capture: log}, whose source also loses its log and whose
 * destination is restored from backups. Every sync must leave what a complete read would.
 *
 * <p>A complete read would also hide a position that was confirmed too early. So a sync may fall
 * back on one only after an event that calls for it.
 */
final class CaptureStory implements Story {
  private static final List<String> SOURCES = List.of("postgresql", "mariadb");
  private static final List<String> STRATEGIES = List.of("merge", "scd2", "delete+insert");

  private final Site site;
  private final Random random;
  private final String strategy;
  private final TestDatabase source;
  private final TableStory table;
  private @Nullable Runnable restore;
  private boolean mayReadEverything;

  /** Consecutive numbers go through the sources and the strategies. */
  CaptureStory(Site site, int number, Random random, Path folder) {
    this.site = site;
    this.random = random;
    this.strategy = STRATEGIES.get(number % STRATEGIES.size());
    this.source = TestDatabase.of(SOURCES.get(number % SOURCES.size()), folder);
    Setup model = strategy.equals("scd2") ? Setup.SCD2 : Setup.REPLACE;
    this.table =
        new TableStory(site, new ChangingTable(source, model, true, random), model, random);
  }

  @Override
  public Pipeline configure(Pipeline pipeline) {
    return table.configure(pipeline).option("strategy", strategy).option("capture", "log");
  }

  @Override
  public String change() {
    boolean wasCurrent = !table.needsSync();
    String backup = wasCurrent ? backUpOrRestore() : "";
    String change = table.change();
    if (wasCurrent && table.needsSync()) {
      // The model cannot take a table back to its former columns.
      restore = null;
      mayReadEverything = true;
    }
    return backup + change + disturbSource();
  }

  private String backUpOrRestore() {
    if (restore == null) {
      Runnable rows = site.database().backUp();
      Runnable model = table.backUpModel();
      restore =
          () -> {
            rows.run();
            model.run();
          };
      return "after a backup of the destination; ";
    } else if (random.nextInt(3) > 0) {
      return "";
    }
    restore.run();
    restore = null;
    mayReadEverything = true;
    return "after a restore of the destination; ";
  }

  private String disturbSource() {
    switch (random.nextInt(10)) {
      case 0 -> {
        source.discardLog();
        mayReadEverything = true;
        return "; lost its log";
      }
      case 1 -> {
        source.execute(
            "create table spare as select * from items",
            "truncate table items",
            "insert into items select * from spare",
            "drop table spare");
        mayReadEverything = true;
        return "; was truncated and filled again";
      }
      default -> {
        return "";
      }
    }
  }

  @Override
  public boolean needsSync() {
    return table.needsSync();
  }

  @Override
  public boolean awaitsSync() {
    return table.awaitsSync();
  }

  @Override
  public List<Command> commands() {
    return List.of(Command.SYNC, Command.SYNC, Command.SYNC, Command.HEAL, Command.REPAIR);
  }

  @Override
  public void verify(Command command, Command.Ending ending) {
    table.verify(command, ending);
    if (command == Command.SYNC && !mayReadEverything) {
      assertThat(ending.warnings())
          .as("complete reads without a cause")
          .noneMatch(warning -> warning.matches(".*(whole table|everything) is read.*"));
    }
    mayReadEverything &= !(command == Command.SYNC && ending.succeeded());
  }

  @Override
  public void verify(TableCheck check) {
    table.verify(check);
  }

  @Override
  public String toString() {
    return strategy + " by the log of " + source.url().replaceFirst(":.*", "");
  }

  @Override
  public void close() {
    table.close();
  }
}
