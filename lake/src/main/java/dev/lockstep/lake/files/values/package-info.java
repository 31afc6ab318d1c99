/** Parses numbers and dates in local formats, and infers column types from text. */
@NullMarked
package dev.lockstep.lake.files.values;

import org.jspecify.annotations.NullMarked;
