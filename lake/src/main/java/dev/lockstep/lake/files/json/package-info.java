/** Reads JSON and JSON Lines files as rows. */
@NullMarked
package dev.lockstep.lake.files.json;

import org.jspecify.annotations.NullMarked;
