package dev.lockstep.cli;

import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/**
 * Shows progress in a terminal, as one bar for all running tables with rows, rate and time left.
 * The bar appears when the first rows are read, so a run that reads none never loads the progress
 * bar library.
 */
final class BarProgress implements Progress {
  private static final String CLEAR_LINE = "\r\033[K";
  private static final int REDRAW_MILLIS = 200;
  private static final int MAX_LABEL_LENGTH = 24;

  private record Position(String step, long rows, long expectedRows) {}

  private final PrintWriter err;
  private final int columns;
  private final Map<String, Position> running = new LinkedHashMap<>();
  private @Nullable ProgressBar bar;
  private long finishedRows;

  /** Read by the library's thread, which must not wait for this object's lock while it draws. */
  private volatile boolean visible;

  BarProgress(PrintWriter err, int columns) {
    this.err = err;
    this.columns = columns;
  }

  @Override
  public synchronized void update(String table, String step, long rows, long expectedRows) {
    running.put(table, new Position(step, rows, expectedRows));
    if (bar == null && (rows == 0 || !step.equals("reading"))) {
      return;
    }
    ProgressBar shown = bar == null ? start() : bar;
    bar = shown;
    long done = finishedRows;
    long total = finishedRows;
    boolean known = true;
    for (Position position : running.values()) {
      done += position.rows;
      total += Math.max(position.rows, position.expectedRows);
      known &= position.expectedRows > 0 || position.rows == 0;
    }
    String label =
        Output.printable(running.size() == 1 ? table + " " + step : running.size() + " tables");
    shown.maxHint(known ? total : -1).stepTo(done);
    shown.setExtraMessage(" " + label.substring(Math.max(0, label.length() - MAX_LABEL_LENGTH)));
  }

  private ProgressBar start() {
    visible = true;
    return new ProgressBarBuilder()
        .setTaskName("")
        .setStyle(ProgressBarStyle.ASCII)
        .setUnit(" rows", 1)
        .showSpeed(
            new java.text.DecimalFormat(
                "#", java.text.DecimalFormatSymbols.getInstance(Locale.ROOT)))
        .setUpdateIntervalMillis(REDRAW_MILLIS)
        .continuousUpdate()
        .setConsumer(new DelegatingProgressBarConsumer(this::draw, columns - 1))
        .build();
  }

  private void draw(String line) {
    synchronized (err) {
      err.print(visible ? CLEAR_LINE + line : CLEAR_LINE);
      err.flush();
    }
  }

  @Override
  public synchronized void finish(String table) {
    Position last = running.remove(table);
    finishedRows += last == null || bar == null ? 0 : last.rows;
    if (running.isEmpty()) {
      close();
    }
  }

  @Override
  public void interrupt(Runnable printing) {
    synchronized (err) {
      err.print(visible ? CLEAR_LINE : "");
      printing.run();
    }
  }

  @Override
  public synchronized void close() {
    if (bar != null) {
      visible = false;
      bar.close();
      draw("");
    }
    bar = null;
    finishedRows = 0;
  }
}
