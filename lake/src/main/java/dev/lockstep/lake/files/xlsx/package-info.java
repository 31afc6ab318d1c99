/** Streams the cells of Excel workbooks. */
@NullMarked
package dev.lockstep.lake.files.xlsx;

import org.jspecify.annotations.NullMarked;
