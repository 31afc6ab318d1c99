/**
 * The plan and init commands, which write nothing: what a sync would do, and which strategy suits a
 * table.
 */
@NullMarked
package dev.lockstep.plan;

import org.jspecify.annotations.NullMarked;
