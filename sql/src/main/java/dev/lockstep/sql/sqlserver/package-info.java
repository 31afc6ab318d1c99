/** SQL Server as a source. */
@NullMarked
package dev.lockstep.sql.sqlserver;

import org.jspecify.annotations.NullMarked;
