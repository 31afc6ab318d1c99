/**
 * Selects a pipeline's tables and runs a command on them in order. Each command has a subpackage.
 */
@NullMarked
package dev.lockstep.command;

import org.jspecify.annotations.NullMarked;
