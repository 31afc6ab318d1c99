/**
 * Base classes for a destination, with defaults in standard SQL and plain JDBC. A database
 * overrides only what it does differently.
 */
@NullMarked
package dev.lockstep.sql.base;

import org.jspecify.annotations.NullMarked;
