/**
 * The file merge that all formats share: classified rows in, new files and deleted positions out.
 */
@NullMarked
package dev.lockstep.lake.merge;

import org.jspecify.annotations.NullMarked;
