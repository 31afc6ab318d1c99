/**
 * What a source implements for change capture. The source only says which rows have changed. The
 * rows themselves are then read from the table, as in any other sync.
 */
@NullMarked
package dev.lockstep.connector.capture;

import org.jspecify.annotations.NullMarked;
