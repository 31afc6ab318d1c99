package dev.lockstep.connector;

/**
 * A file that a table was loaded from, and that is still in its inbox or its archive.
 *
 * @param folder a source that has it, and that stays open as long as the one that found it
 * @param name the name by which that source reads just this file
 * @param digest as {@link SourceFile#digest}
 */
public record KeptFile(Source folder, String name, String digest) {}
