/** Sends results to Loki and to a webhook. */
@NullMarked
package dev.lockstep.command.alert;

import org.jspecify.annotations.NullMarked;
