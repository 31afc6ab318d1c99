/** The pipeline model: options, endpoints, the pipeline file, and table selection. */
@NullMarked
package dev.lockstep.pipeline;

import org.jspecify.annotations.NullMarked;
