/**
 * The JDBC source and destination code that all SQL databases share. Each database has a
 * subpackage.
 */
@NullMarked
package dev.lockstep.sql;

import org.jspecify.annotations.NullMarked;
