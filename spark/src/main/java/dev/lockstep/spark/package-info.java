/** Runs the merge rules in Spark, for Iceberg and Delta tables. */
@NullMarked
package dev.lockstep.spark;

import org.jspecify.annotations.NullMarked;
