/** The command line: a thin shell over the public API. */
@NullMarked
package dev.lockstep.cli;

import org.jspecify.annotations.NullMarked;
