/** What a table format implements: a list of files, and a commit. */
@NullMarked
package dev.lockstep.lake.format;

import org.jspecify.annotations.NullMarked;
