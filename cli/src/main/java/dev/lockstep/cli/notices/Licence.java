package dev.lockstep.cli.notices;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The licences under which a library may be bundled, from the least to the most restrictive. */
enum Licence {
  MIT_0("MIT-0", "mit-0"),
  APACHE("Apache-2.0", "apache[- ](software )?(license,? )?(version )?2(\\.0)?"),
  MIT("MIT", "mit( license)?( \\(mit\\))?"),
  BSD_2("BSD-2-Clause", "bsd[- ]2-clause( license)?"),
  BSD_3("BSD-3-Clause", "bsd([- ]3-clause)?( license)?"),
  LGPL("LGPL-2.1-or-later", "lgpl-2\\.1-or-later");

  private final String identifier;
  private final String spellings;

  Licence(String identifier, String spellings) {
    this.identifier = identifier;
    this.spellings = spellings;
  }

  /** Picks the least restrictive licence, since a POM that lists several lets the user choose. */
  static Optional<Licence> among(List<String> names) {
    return Stream.of(values())
        .filter(
            licence ->
                names.stream().anyMatch(name -> name.matches("(?i)(the )?" + licence.spellings)))
        .findFirst();
  }

  boolean needsCopyrightLine() {
    return this != MIT_0 && this != APACHE;
  }

  boolean needsSource() {
    return this == LGPL;
  }

  /** Returns the SPDX identifier. */
  @Override
  public String toString() {
    return identifier;
  }
}
