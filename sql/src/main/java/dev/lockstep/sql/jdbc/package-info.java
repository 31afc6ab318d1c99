/** Any database as a source through its JDBC driver, and what such sources share. */
@NullMarked
package dev.lockstep.sql.jdbc;

import org.jspecify.annotations.NullMarked;
