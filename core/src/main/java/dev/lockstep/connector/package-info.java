/** What a source or a destination must implement. */
@NullMarked
package dev.lockstep.connector;

import org.jspecify.annotations.NullMarked;
