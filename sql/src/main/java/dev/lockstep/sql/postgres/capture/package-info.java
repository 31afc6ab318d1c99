/**
 * Change capture from PostgreSQL. {@link dev.lockstep.sql.postgres.capture.WalChangeLog} reads the
 * write-ahead log (WAL) through one replication slot and one publication for each destination.
 */
@NullMarked
package dev.lockstep.sql.postgres.capture;

import org.jspecify.annotations.NullMarked;
