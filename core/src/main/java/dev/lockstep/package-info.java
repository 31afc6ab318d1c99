/**
 * Lockstep's public API; start at {@link dev.lockstep.Pipeline} or {@link dev.lockstep.Lockstep}.
 * No other package is API.
 */
@NullMarked
package dev.lockstep;

import org.jspecify.annotations.NullMarked;
