/** The flow of a run: plan, read, stage, classify, apply and checkpoint. */
@NullMarked
package dev.lockstep.sync;

import org.jspecify.annotations.NullMarked;
