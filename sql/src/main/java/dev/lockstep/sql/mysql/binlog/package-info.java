/**
 * Change capture from the binary log of MySQL and MariaDB. {@link
 * dev.lockstep.sql.mysql.binlog.Binlog} takes a table's snapshot, and asks the run's one {@code
 * BinlogReader} for the keys that have changed.
 *
 * <p>Only keys are decoded, so no replication library is used. The log comes over a connection of
 * the JDBC driver, and so has the same TLS and sign-in as any other.
 */
@NullMarked
package dev.lockstep.sql.mysql.binlog;

import org.jspecify.annotations.NullMarked;
