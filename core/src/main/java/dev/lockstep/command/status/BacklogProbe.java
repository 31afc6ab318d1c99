package dev.lockstep.command.status;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.capture.Backlog;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.read.capture.CaptureTarget;
import dev.lockstep.state.CapturePosition;
import java.util.HashSet;
import java.util.Set;

/**
 * Asks sources how much log lies behind their tables' positions. {@code status} must work without a
 * source, so one that is not named, or does not answer, gives no figures. Not thread-safe.
 */
final class BacklogProbe {
  private final Connectors connectors;
  private final Set<Endpoint> unreachable = new HashSet<>();

  BacklogProbe(Connectors connectors) {
    this.connectors = connectors;
  }

  Backlog of(TableSpec table, CapturePosition position) {
    Endpoint endpoint = table.options().endpoint(Option.SOURCE).orElse(null);
    if (endpoint == null || unreachable.contains(endpoint)) {
      return Backlog.UNKNOWN;
    }
    try (Source source = connectors.source(endpoint, null)) {
      return new CaptureTarget(table, connectors, source)
          .find(position.method(), position.name(), true)
          .map(log -> log.backlog(position.parsed()))
          .orElse(Backlog.UNKNOWN);
    } catch (LockstepException e) {
      unreachable.add(endpoint);
      return Backlog.UNKNOWN;
    }
  }
}
