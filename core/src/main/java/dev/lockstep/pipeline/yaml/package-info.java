/** Parses pipeline files, and generates their JSON Schema. */
@NullMarked
package dev.lockstep.pipeline.yaml;

import org.jspecify.annotations.NullMarked;
