/** Runs one table: opens its source and destination, retries, cancels, and records the result. */
@NullMarked
package dev.lockstep.run;

import org.jspecify.annotations.NullMarked;
