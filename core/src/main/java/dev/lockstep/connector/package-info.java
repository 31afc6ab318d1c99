/**
 * What a connector implements. Connectors are found by URL scheme through {@code ServiceLoader}.
 */
@NullMarked
package dev.lockstep.connector;

import org.jspecify.annotations.NullMarked;
