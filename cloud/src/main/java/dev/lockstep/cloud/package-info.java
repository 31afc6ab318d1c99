/** What the object stores' services share. */
@NullMarked
package dev.lockstep.cloud;

import org.jspecify.annotations.NullMarked;
