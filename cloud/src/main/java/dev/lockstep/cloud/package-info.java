/** Code that the object store clients share. */
@NullMarked
package dev.lockstep.cloud;

import org.jspecify.annotations.NullMarked;
