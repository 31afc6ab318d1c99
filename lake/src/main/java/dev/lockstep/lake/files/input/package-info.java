/** A table's files, and the options and limits for reading them. */
@NullMarked
package dev.lockstep.lake.files.input;

import org.jspecify.annotations.NullMarked;
