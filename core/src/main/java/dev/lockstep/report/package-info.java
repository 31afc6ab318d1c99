/** Tells Loki and a webhook of results. */
@NullMarked
package dev.lockstep.report;

import org.jspecify.annotations.NullMarked;
