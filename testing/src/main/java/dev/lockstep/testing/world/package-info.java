/**
 * A seeded simulation in which no call fails, but the world around Lockstep is unfriendly:
 * transactions stay open, tables are reloaded, servers lag, and people change options and rows.
 */
@NullMarked
package dev.lockstep.testing.world;

import org.jspecify.annotations.NullMarked;
