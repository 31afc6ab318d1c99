/** What the databases' log readers share. */
@NullMarked
package dev.lockstep.sql.capture;

import org.jspecify.annotations.NullMarked;
