/** Converts staged rows to the destination's types, and finds the values that do not fit. */
@NullMarked
package dev.lockstep.merge.convert;

import org.jspecify.annotations.NullMarked;
