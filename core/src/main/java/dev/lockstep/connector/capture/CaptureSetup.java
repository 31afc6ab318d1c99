package dev.lockstep.connector.capture;

import java.util.List;

/**
 * What a source still needs before a table's changes can be captured. Each problem and warning is a
 * sentence or two that names the next step.
 *
 * @param problems the missing settings and rights, each of which stops a sync
 * @param statements the SQL that an administrator would run, in order
 */
public record CaptureSetup(List<String> problems, List<String> warnings, List<String> statements) {}
