package dev.lockstep.lake.files;

import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each test once for each database. */
@ParameterizedClass
@ValueSource(strings = {"postgresql", "duckdb"})
abstract class Inbox extends InboxFolder {}
