/**
 * The merge that all table formats share. It turns classified rows into new data files and position
 * deletes.
 */
@NullMarked
package dev.lockstep.lake.merge;

import org.jspecify.annotations.NullMarked;
