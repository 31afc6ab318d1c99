/** Rows that a Java program gives, as a source. */
@NullMarked
package dev.lockstep.given;

import org.jspecify.annotations.NullMarked;
