package dev.lockstep.testing.world;

import dev.lockstep.testing.world.InboxSetup.Loading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The table that an inbox's rows make if each loads once, whole and in order. Not thread-safe. */
final class InboxModel {
  private final Loading loading;

  /** The rows of each sync so far. */
  private final List<List<InboxRow>> batches = new ArrayList<>();

  private final List<InboxRow> waiting = new ArrayList<>();

  /** How many of the first waiting rows are those of an archived file that was sent again. */
  private int resent;

  private boolean misreads;

  InboxModel(Loading loading, boolean misreads) {
    this.loading = loading;
    this.misreads = misreads;
  }

  void deliver(List<InboxRow> rows) {
    waiting.addAll(rows);
  }

  /** Such a file loads before the new ones, in a batch of its own. No other rows may wait yet. */
  void deliverAgain(List<InboxRow> rows) {
    deliver(rows);
    resent = rows.size();
  }

  List<InboxRow> waiting() {
    return waiting;
  }

  void loadWaitingRows() {
    batches.add(List.copyOf(waiting.subList(0, resent)));
    batches.add(List.copyOf(waiting.subList(resent, waiting.size())));
    waiting.clear();
    resent = 0;
  }

  /** Whether the table's {@code date_format} is wrong for its files. */
  boolean misreads() {
    return misreads;
  }

  void correctDateFormat() {
    misreads = false;
  }

  /** Every row that a sync has read, also those that later ones replaced. */
  List<InboxRow> everLoaded() {
    return asRead(batches.stream().flatMap(List::stream).toList());
  }

  /** What the table must hold; under scd2, as its current rows. */
  List<InboxRow> table() {
    List<InboxRow> table = new ArrayList<>();
    Map<Long, Long> versions = new HashMap<>();
    for (List<InboxRow> batch : batches) {
      if (loading == Loading.GROUPS) {
        batch.forEach(row -> table.removeIf(stored -> stored.id() == row.id()));
      }
      for (InboxRow row : batch) {
        boolean applies =
            switch (loading) {
              case APPEND -> !versions.containsKey(row.id());
              case VERSIONS -> row.seq() > versions.getOrDefault(row.id(), -1L);
              default -> true;
            };
        if (applies) {
          versions.put(row.id(), row.seq());
          apply(row, table);
        }
      }
    }
    return asRead(table);
  }

  private void apply(InboxRow row, List<InboxRow> table) {
    if (loading != Loading.KEYLESS && loading != Loading.GROUPS) {
      table.removeIf(stored -> stored.id() == row.id());
    }
    if (!row.isMarker()) {
      table.add(row);
    }
  }

  private List<InboxRow> asRead(List<InboxRow> rows) {
    return InboxRow.sorted(misreads ? rows.stream().map(InboxRow::misread).toList() : rows);
  }
}
