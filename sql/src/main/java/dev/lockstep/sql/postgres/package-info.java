/** PostgreSQL 12 and later, as a source and a destination. */
@NullMarked
package dev.lockstep.sql.postgres;

import org.jspecify.annotations.NullMarked;
