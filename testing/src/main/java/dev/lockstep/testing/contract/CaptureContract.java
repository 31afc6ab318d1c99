package dev.lockstep.testing.contract;

/** The contract of {@code capture: log}, for a subclass whose source has a log. */
public abstract class CaptureContract extends TwoDatabases
    implements LoggedChangesContract,
        CaptureOptionsContract,
        CaptureStateContract,
        CaptureCheckContract {}
