/** A seeded simulation in which Lockstep's calls of databases and files are made to fail. */
@NullMarked
package dev.lockstep.testing.simulation;

import org.jspecify.annotations.NullMarked;
