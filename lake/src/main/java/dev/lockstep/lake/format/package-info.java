/**
 * The interfaces that a table format implements, chiefly a list of files and a commit, and the
 * Parquet code that all formats share.
 */
@NullMarked
package dev.lockstep.lake.format;

import org.jspecify.annotations.NullMarked;
