/** Prometheus metrics, and the HTTP server of {@code sync --listen}. Other runs load none of it. */
@NullMarked
package dev.lockstep.cli.monitor;

import org.jspecify.annotations.NullMarked;
