/** Small text formats that every part shares: JSON, SQL fragments, times, digests and secrets. */
@NullMarked
package dev.lockstep.text;

import org.jspecify.annotations.NullMarked;
