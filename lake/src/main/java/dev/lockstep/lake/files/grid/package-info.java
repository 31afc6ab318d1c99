/** What CSV files and workbooks share: finding the header and a row of totals. */
@NullMarked
package dev.lockstep.lake.files.grid;

import org.jspecify.annotations.NullMarked;
