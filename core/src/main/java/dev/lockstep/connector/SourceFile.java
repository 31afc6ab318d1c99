package dev.lockstep.connector;

/**
 * A file's entry in the ledger of loaded files.
 *
 * @param name its path below the source's folder
 * @param stamp cheap to get, and different whenever the content may be
 * @param digest of the content, which decides whether it has been loaded
 */
public record SourceFile(String name, String stamp, String digest) {}
