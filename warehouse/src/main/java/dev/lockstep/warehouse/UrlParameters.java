package dev.lockstep.warehouse;

import static java.util.Objects.requireNonNull;

import dev.lockstep.text.Errors;
import java.util.Collection;
import java.util.Map;
import java.util.TreeSet;

/** Checks the parameters of a warehouse's URL. */
public final class UrlParameters {
  public static final String ALLOW_ROW_SECURITY = "allowRowSecurity";

  /**
   * What a parameter's value must be.
   *
   * @param pattern a regular expression for the whole value
   * @param advice completes the words "must be"
   */
  public record Form(String pattern, String advice) {
    public static final Form BOOLEAN = new Form("true|false", "true or false");
  }

  private UrlParameters() {}

  /**
   * Throws for a name that is not known, or an {@link #ALLOW_ROW_SECURITY} that is not a boolean.
   * An odd name is not shown, because it may be a piece of a secret.
   */
  public static void validate(
      String service, Map<String, String> parameters, Collection<String> known) {
    for (String name : parameters.keySet()) {
      if (!known.contains(name)) {
        throw Errors.usage(
            "A %s URL has no parameter%s. It takes %s.",
            service,
            name.matches("\\w{1,30}") ? " \"" + name + "\"" : " of that name",
            String.join(", ", known));
      }
    }
    require(
        service,
        ALLOW_ROW_SECURITY,
        parameters.getOrDefault(ALLOW_ROW_SECURITY, "false"),
        Form.BOOLEAN);
  }

  /** Like the other, and throws for a value that lacks its parameter's form. */
  public static void validate(
      String service, Map<String, String> parameters, Map<String, Form> forms) {
    validate(service, parameters, new TreeSet<>(forms.keySet()));
    parameters.forEach(
        (name, value) -> require(service, name, value, requireNonNull(forms.get(name))));
  }

  private static void require(String service, String name, String value, Form form) {
    if (!value.matches(form.pattern)) {
      throw Errors.usage("In a %s URL, %s must be %s.", service, name, form.advice);
    }
  }

  public static boolean acceptsRowSecurity(Map<String, String> parameters) {
    return "true".equals(parameters.get(ALLOW_ROW_SECURITY));
  }
}
