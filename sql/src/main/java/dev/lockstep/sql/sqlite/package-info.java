/** SQLite as a source. */
@NullMarked
package dev.lockstep.sql.sqlite;

import org.jspecify.annotations.NullMarked;
