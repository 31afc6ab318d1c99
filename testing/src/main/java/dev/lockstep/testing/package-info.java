/** Real database engines for tests, reached with plain JDBC and never through Lockstep. */
@NullMarked
package dev.lockstep.testing;

import org.jspecify.annotations.NullMarked;
