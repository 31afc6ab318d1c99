package dev.lockstep.read.capture;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.capture.CaptureSettings;
import dev.lockstep.connector.capture.ChangeLog;
import dev.lockstep.pipeline.ByteSize;
import dev.lockstep.pipeline.CaptureMethod;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.run.RunRecorder;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import java.util.Optional;

/** The source's log that serves one destination, and the limit on it. */
public record CaptureTarget(TableSpec spec, Connectors connectors, Source source) {
  private static final String DEFAULT_MAX_LOG = "10g";

  public static CaptureTarget of(TableContext context) {
    return new CaptureTarget(context.spec(), context.connectors(), context.source());
  }

  /** Returns {@code capture_name}, or else a name that is made from both ends. */
  public String name() {
    return spec.options()
        .text(Option.CAPTURE_NAME)
        .orElseGet(
            () ->
                "lockstep_"
                    + Digest.of(
                        source.identity() + "\0" + connectors.location(spec.destination())));
  }

  public CaptureMethod method() {
    return spec.options().capture().orElse(CaptureMethod.LOG);
  }

  /** Returns a log of the source, which need not be the one that the table's options name. */
  public Optional<ChangeLog> find(CaptureMethod method, String name, boolean readOnly) {
    return source.changeLog(new CaptureSettings(method, name, readOnly, maxLogBytes()));
  }

  public ChangeLog open(boolean readOnly) {
    return find(method(), name(), readOnly)
        .orElseThrow(
            () ->
                Errors.refused(
                    "This source does not support capture: %s. log needs PostgreSQL, MySQL, MariaDB or SQL Server, and xmin needs PostgreSQL. Use cursor instead.",
                    method()));
  }

  /** Opens the log that {@link #open} has opened before, but with no {@code max_log}. */
  ChangeLog openWithoutLimit() {
    return source
        .changeLog(new CaptureSettings(method(), name(), false, Long.MAX_VALUE))
        .orElseThrow();
  }

  String maxLog() {
    return spec.options().text(Option.MAX_LOG).orElse(DEFAULT_MAX_LOG);
  }

  long maxLogBytes() {
    return ByteSize.parse(maxLog(), Option.MAX_LOG.toString());
  }

  /** Returns a listener that passes what it hears to a table's recorder. */
  public static ChangeLog.Listener listener(RunRecorder recorder) {
    return new ChangeLog.Listener() {
      @Override
      public void warn(String message) {
        recorder.warn(message);
      }

      @Override
      public void progress(long changes) {
        recorder.progress("capturing", changes, 0);
      }
    };
  }
}
