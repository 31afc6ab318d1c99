/** SQLite as a source and a destination. */
@NullMarked
package dev.lockstep.sql.sqlite;

import org.jspecify.annotations.NullMarked;
