/** The page that {@code --html} writes. */
@NullMarked
package dev.lockstep.cli.page;

import org.jspecify.annotations.NullMarked;
