/** Looks before anything is written: what a sync would do, and how a table had best be synced. */
@NullMarked
package dev.lockstep.plan;

import org.jspecify.annotations.NullMarked;
