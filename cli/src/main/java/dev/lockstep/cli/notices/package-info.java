/** Writes the notices of the libraries that the archive bundles. Only packaging runs it. */
@NullMarked
package dev.lockstep.cli.notices;

import org.jspecify.annotations.NullMarked;
