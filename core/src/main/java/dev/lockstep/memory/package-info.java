/** Makes a source of the rows that a Java program passes to {@code upsert}. */
@NullMarked
package dev.lockstep.memory;

import org.jspecify.annotations.NullMarked;
