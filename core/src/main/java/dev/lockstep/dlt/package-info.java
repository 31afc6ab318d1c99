/** Takes over the tables and cursors that dlt has left in a destination. */
@NullMarked
package dev.lockstep.dlt;

import org.jspecify.annotations.NullMarked;
