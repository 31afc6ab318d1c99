/** What a destination stores about a table, and its stored form. */
@NullMarked
package dev.lockstep.state;

import org.jspecify.annotations.NullMarked;
