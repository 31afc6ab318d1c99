package dev.lockstep.testing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.TableCheck;
import dev.lockstep.testing.contract.ReferenceModel;
import dev.lockstep.testing.contract.ReferenceModel.Row;
import dev.lockstep.testing.contract.ReferenceModel.Setup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A table in a database as the source. */
final class TableStory implements Story {
  /** What has become of the source's column {@code extra}. */
  private enum Extra {
    UNKNOWN,
    GAINED,
    LOST
  }

  private final Site site;
  private final Setup setup;
  private final Random random;
  private final ChangingTable source;

  /** What the source held at each attempt of a first load that has yet to succeed. */
  private final List<List<String>> attempts = new ArrayList<>();

  /**
   * Empty during the first load. More than one if a failed run may have changed only what cannot be
   * seen.
   */
  private List<ReferenceModel> possible = List.of();

  private Extra extra = Extra.UNKNOWN;
  private boolean altered;
  private boolean published;

  TableStory(Site site, ChangingTable source, Setup setup, Random random) {
    this.site = site;
    this.setup = setup;
    this.random = random;
    this.source = source;
  }

  @Override
  public Pipeline configure(Pipeline to) {
    Pipeline pipeline =
        to.from(source.url())
            .option("strategy", setup.strategy)
            .option("allow_shrink", "true")
            .option("on_schema_change", "sync_all_columns");
    if (setup.keyed) {
      pipeline = pipeline.option("key", "id");
    }
    if (setup.incremental) {
      pipeline =
          pipeline
              .option("cursor", "stamp")
              .option("lookback", Integer.toString(ChangingTable.LOOKBACK));
    }
    return (setup.keyed || setup.incremental) && random.nextInt(3) > 0
        ? pipeline.option("chunk", "5")
        : pipeline;
  }

  @Override
  public String change() {
    if (possible.isEmpty()) {
      // Under scd2, which rows a resumed load closes depends on where it had stopped.
      if (setup != Setup.SCD2) {
        source.changeRowsVisibly();
      }
    } else {
      source.changeRows();
      if (!altered && random.nextInt(3) == 0) {
        return changeColumns() + texts(source.rows());
      }
    }
    return texts(source.rows()).toString();
  }

  private String changeColumns() {
    if (source.canWiden() && random.nextInt(3) == 0) {
      source.widenAmount();
      return altered("widened a column; ", ReferenceModel::sourceWidenedColumn);
    } else if (extra == Extra.UNKNOWN) {
      source.addExtra();
      extra = Extra.GAINED;
      return altered("gained a column; ", ReferenceModel::sourceGainedExtra);
    } else if (extra == Extra.GAINED) {
      source.dropExtra();
      extra = Extra.LOST;
      return altered("lost a column; ", ReferenceModel::sourceLostExtra);
    }
    return "";
  }

  private String altered(String words, Consumer<ReferenceModel> change) {
    altered = true;
    possible.forEach(change);
    return words;
  }

  /** Returns the action that makes the model what it is now, for a restore of the destination. */
  Runnable backUpModel() {
    List<ReferenceModel> saved = possible.stream().map(ReferenceModel::copy).toList();
    return () -> possible = saved.stream().map(ReferenceModel::copy).toList();
  }

  private static List<String> texts(List<Row> rows) {
    return rows.stream().map(Row::text).sorted().toList();
  }

  @Override
  public boolean needsSync() {
    return possible.isEmpty() || altered;
  }

  @Override
  public boolean awaitsSync() {
    return possible.isEmpty() && published;
  }

  @Override
  public List<Command> commands() {
    return List.of(Command.SYNC, Command.SYNC, Command.HEAL, Command.REPAIR);
  }

  @Override
  public void verify(Command command, Command.Ending ending) {
    if (possible.isEmpty() && !ending.succeeded()) {
      verifyUnfinishedLoad();
      return;
    }
    List<ReferenceModel> states = new ArrayList<>(ending.succeeded() ? List.of() : possible);
    for (ReferenceModel before :
        possible.isEmpty()
            ? List.of(new ReferenceModel(setup, ChangingTable.LOOKBACK))
            : possible) {
      states.addAll(after(command, before));
    }
    possible = states;
    if (ending.succeeded() || !site.isSwapping()) {
      Seen seen = site.read(extra == Extra.GAINED ? List.of("extra") : List.of()).orElse(null);
      assertThat(seen)
          .as("a committed state")
          .isIn(states.stream().map(model -> Seen.of(model, setup)).distinct().toList());
      possible = states.stream().filter(model -> Seen.of(model, setup).equals(seen)).toList();
    }
    if (altered && ending.succeeded()) {
      altered = false;
      assertThat(site.columns().contains("extra"))
          .as("has the column extra")
          .isEqualTo(extra == Extra.GAINED || (extra == Extra.LOST && setup == Setup.SCD2));
    }
  }

  /** The states that a command may leave. */
  private List<ReferenceModel> after(Command command, ReferenceModel before) {
    List<Row> rows = source.rows();
    return switch (command) {
      case SYNC ->
          before.allowedStarts(rows).stream()
              .map(start -> changed(before, model -> model.sync(rows, start)))
              .toList();
      case HEAL -> List.of(changed(before, model -> model.heal(rows)));
      case REPAIR -> List.of(changed(before, model -> model.repair(rows)));
      case MAINTAIN -> List.of(before.copy());
    };
  }

  private static ReferenceModel changed(ReferenceModel before, Consumer<ReferenceModel> change) {
    ReferenceModel model = before.copy();
    change.accept(model);
    return model;
  }

  /**
   * The table is absent, or whole. Its chunks may be from different attempts, until the load has
   * caught up.
   */
  private void verifyUnfinishedLoad() {
    attempts.add(texts(source.rows()));
    Optional<Seen> seen = site.isSwapping() ? Optional.empty() : site.read(List.of());
    published = seen.isPresent();
    if (seen.isEmpty()) {
      return;
    }
    List<String> rows = seen.get().rows();
    Stream.concat(rows.stream(), attempts.stream().flatMap(List::stream))
        .distinct()
        .forEach(
            row -> {
              List<Integer> held =
                  attempts.stream().map(all -> Collections.frequency(all, row)).toList();
              assertThat(Collections.frequency(rows, row))
                  .as("copies of %s in %s", row, rows)
                  .isBetween(Collections.min(held), Collections.max(held));
            });
    if (setup.keyed) {
      assertThat(rows).map(row -> row.split("\\|")[0]).doesNotHaveDuplicates();
    }
  }

  @Override
  public void verify(TableCheck check) {
    ReferenceModel.Found found =
        new ReferenceModel.Found(
            check.orphans(), check.missing(), check.stale(), check.pending(), check.skipped());
    assertThat(found)
        .as("the check's counts")
        .isIn(possible.stream().map(model -> model.check(source.rows())).toList());
    assertThat(check.duplicates()).as("duplicates").isZero();
    // History keeps a column that the source has lost, and a check cannot compare it.
    boolean keepsLostColumn = extra == Extra.LOST && setup == Setup.SCD2;
    assertThat(check.uncomparedColumns()).isEqualTo(keepsLostColumn ? List.of("extra") : List.of());
    assertThat(check.verdict())
        .as("the verdict, with %s", check.warnings())
        .isEqualTo(
            found.orphans() + found.missing() + found.stale() > 0
                ? TableCheck.Verdict.FAIL
                : found.pending() + found.skipped() > 0 || keepsLostColumn
                    ? TableCheck.Verdict.WARN
                    : TableCheck.Verdict.PASS);
  }

  @Override
  public String toString() {
    return setup + " from " + source.url().replaceFirst(":.*", "");
  }

  @Override
  public void close() {
    source.close();
  }
}
