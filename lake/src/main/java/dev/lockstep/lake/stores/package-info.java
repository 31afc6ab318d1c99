/**
 * Object stores as file systems: retries, conditional writes, leases, and local copies for DuckDB.
 */
@NullMarked
package dev.lockstep.lake.stores;

import org.jspecify.annotations.NullMarked;
