/** A source for the rows that a Java program holds in memory or in a JDBC result set. */
@NullMarked
package dev.lockstep.given;

import org.jspecify.annotations.NullMarked;
