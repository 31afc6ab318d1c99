/** Columns and their types, in terms that every engine shares. */
@NullMarked
package dev.lockstep.types;

import org.jspecify.annotations.NullMarked;
