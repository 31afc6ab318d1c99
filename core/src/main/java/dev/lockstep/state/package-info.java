/** The state and history that a destination stores for a table, and their JSON form. */
@NullMarked
package dev.lockstep.state;

import org.jspecify.annotations.NullMarked;
