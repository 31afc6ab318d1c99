package dev.lockstep.warehouse.bigquery;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Waits;
import dev.lockstep.run.BilledBytes;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Runs one session's jobs, one at a time. A job's id is chosen before it is sent, and BigQuery
 * accepts each id once. So after a lost reply, the same request finds the job and starts no other.
 * Only {@link #cancel} is thread-safe.
 */
final class Jobs {
  /** BigQuery bills each query for at least this much. */
  static final long LEAST_BILLED_BYTES = 10 << 20;

  private static final long LONGEST_PAUSE_MILLIS = 2000;

  private final RestApi api;
  private final BigQueryAddress address;
  private @Nullable String location;
  private volatile @Nullable String running;

  Jobs(RestApi api) {
    this.api = api;
    this.address = api.address();
    this.location = address.parameter(BigQueryAddress.LOCATION).orElse(null);
    BilledBytes.add(0);
  }

  /**
   * The URL's location, or else its dataset's. None is guessed, since it decides where data lies.
   */
  String location() {
    if (location == null) {
      location =
          api.find(address.project() + "/datasets/" + address.dataset())
              .orElseThrow(
                  () ->
                      Errors.usage(
                          "%s does not exist. Correct its name, or add a location to the URL, as in ?location=EU, to have it created there.",
                          address))
              .text("location");
    }
    return location;
  }

  /** Returns a job that has its id, and has not been sent. */
  Json newJob(Json configuration) {
    return new Json()
        .put(
            "jobReference",
            new Json()
                .put("projectId", address.billingProject())
                .put("location", location())
                .put("jobId", "lockstep_" + UUID.randomUUID()))
        .put("configuration", configuration.put("labels", Map.of("application", "lockstep")));
  }

  /** Returns the path of a job, or with "queries" as the collection that of its result. */
  String path(String collection, Json job, String action) {
    return "%s/%s/%s%s?location=%s"
        .formatted(
            address.billingProject(),
            collection,
            job.object("jobReference").orElseThrow().text("jobId"),
            action,
            location());
  }

  private Json queryJob(String sql, boolean isDryRun) {
    Json query =
        new Json()
            .put("query", sql)
            .put("useLegacySql", false)
            // A cached result reads no table, so its job may not report a masking rule.
            .put("useQueryCache", false)
            .put(
                "defaultDataset",
                Map.of("projectId", address.project(), "datasetId", address.dataset()))
            // A project can have another default zone.
            .put("connectionProperties", List.of(Map.of("key", "time_zone", "value", "UTC")));
    address
        .maximumBytesBilled()
        .ifPresent(bytes -> query.put("maximumBytesBilled", bytes.toString()));
    return newJob(new Json().put("query", query).put("dryRun", isDryRun));
  }

  /** Returns the statistics that a query would have, with its schema. That is free. */
  Json dryRun(String sql) {
    return statistics(
        api.call("POST", address.billingProject() + "/jobs", queryJob(sql, true)), "query");
  }

  /** Runs a statement or a script, and returns the finished job. */
  Json run(String sql) {
    for (int attempt = 1; ; attempt++) {
      Json job = queryJob(sql, false);
      api.create(address.billingProject() + "/jobs", job);
      Json done = await(job);
      // A table takes five changes in ten seconds. A job that met that limit has done nothing.
      if (attempt == RestApi.ATTEMPTS || error(done).filter(ServiceError::isRateLimit).isEmpty()) {
        return succeeded(done);
      }
      RestApi.backOff(attempt);
    }
  }

  /** Waits until a job that was sent has ended, well or not, and returns it. */
  Json await(Json job) {
    running = path("jobs", job, "/cancel");
    try {
      for (long pause = 100; ; pause = Math.min(LONGEST_PAUSE_MILLIS, pause * 5 / 4)) {
        Json found = api.call("GET", path("jobs", job, ""), null);
        if (found.object("status").orElseThrow().text("state").equals("DONE")) {
          BilledBytes.add(number(statistics(found, "query"), "totalBytesBilled"));
          return found;
        }
        Waits.pause(Duration.ofMillis(pause));
      }
    } finally {
      running = null;
    }
  }

  private static Optional<ServiceError> error(Json job) {
    return job.object("status")
        .flatMap(status -> status.object("errorResult"))
        .map(ServiceError::of);
  }

  /** Returns a finished job, or throws its error. */
  Json succeeded(Json job) {
    Optional<ServiceError> error = error(job);
    if (error.isPresent()) {
      throw error.get().failure(address);
    }
    return job;
  }

  static Json statistics(Json job, String part) {
    return job.object("statistics").flatMap(all -> all.object(part)).orElseGet(Json::new);
  }

  /** Reads a number, which the API sends as text, and leaves out if it is 0. */
  static long number(Json resource, String field) {
    return Long.parseLong(resource.scalar(field).orElse("0"));
  }

  void cancel() {
    String path = running;
    try {
      if (path != null) {
        api.call("POST", path, new Json());
      }
    } catch (LockstepException ignored) {
      // The job runs to its end, as it would if the process were killed.
    }
  }
}
