/** The pipeline model: options, endpoints, the pipeline file, and which tables a command means. */
@NullMarked
package dev.lockstep.pipeline;

import org.jspecify.annotations.NullMarked;
