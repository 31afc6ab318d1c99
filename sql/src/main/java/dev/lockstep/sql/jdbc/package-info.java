/** The generic JDBC source, and the base classes that it shares with other read-only sources. */
@NullMarked
package dev.lockstep.sql.jdbc;

import org.jspecify.annotations.NullMarked;
