/** Reads a table's files as one relation, whatever their schemas, without their deleted rows. */
@NullMarked
package dev.lockstep.lake.scan;

import org.jspecify.annotations.NullMarked;
