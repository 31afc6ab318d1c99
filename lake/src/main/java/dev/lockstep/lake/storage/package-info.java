/**
 * Durable file operations on local disk and in object stores, and file names for SQL and
 * partitions.
 */
@NullMarked
package dev.lockstep.lake.storage;

import org.jspecify.annotations.NullMarked;
