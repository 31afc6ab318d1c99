/**
 * Delta Lake tables. Delta Kernel reads the log and makes checkpoints; commits are written here.
 */
@NullMarked
package dev.lockstep.lake.delta;

import org.jspecify.annotations.NullMarked;
