/** Sends results to Loki and alerts to a webhook. */
@NullMarked
package dev.lockstep.report;

import org.jspecify.annotations.NullMarked;
