/**
 * What the SQL databases share as sources and destinations; each has a package of its own below.
 */
@NullMarked
package dev.lockstep.sql;

import org.jspecify.annotations.NullMarked;
