/** Reads the rows that change capture names, and tells the source which log it may discard. */
@NullMarked
package dev.lockstep.read.capture;

import org.jspecify.annotations.NullMarked;
