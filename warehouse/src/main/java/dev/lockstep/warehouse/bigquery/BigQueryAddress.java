package dev.lockstep.warehouse.bigquery;

import dev.lockstep.pipeline.ByteSize;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ServerUrl;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import dev.lockstep.warehouse.UrlParameters;
import dev.lockstep.warehouse.UrlParameters.Form;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of a BigQuery URL. {@link #toString} leaves out the parameters, which may be secret.
 *
 * @param folder the folder against which a key file's path is resolved
 */
record BigQueryAddress(
    String project, String dataset, Map<String, String> parameters, Path folder) {
  static final String LOCATION = "location";
  static final String MAXIMUM_BYTES_BILLED = "maximum_bytes_billed";
  static final String KEYFILE = "keyfile";
  static final String CREDENTIALS = "credentials";
  static final String TOKEN = "token";
  static final String AUTH = "auth";
  private static final String BILLING_PROJECT = "billing_project";
  private static final String ENDPOINT = "endpoint";
  private static final List<String> SIGN_INS = List.of(KEYFILE, CREDENTIALS, TOKEN, AUTH);

  private static final String PROJECT = "(?:[a-z0-9.-]+:)?[a-z][a-z0-9-]*";
  private static final Pattern URL = Pattern.compile("(?s)//(" + PROJECT + ")/(\\w+)(?:\\?(.*))?");

  private static final Map<String, Form> FORMS =
      Map.of(
          LOCATION,
          new Form("[\\w-]+", "a location, such as EU or us-east1"),
          MAXIMUM_BYTES_BILLED,
          new Form("[1-9]\\d{0,17}|" + ByteSize.SIZE_PATTERN, "a size, such as 100g"),
          UrlParameters.ALLOW_ROW_SECURITY,
          Form.BOOLEAN,
          KEYFILE,
          new Form(".+", "a file's path"),
          CREDENTIALS,
          new Form("(?s).+", "a key file's JSON, as it is or in base64"),
          TOKEN,
          new Form("[!-~]+", "an access token"),
          AUTH,
          new Form("metadata", "metadata"),
          BILLING_PROJECT,
          new Form(PROJECT, "a project's id"),
          ENDPOINT,
          new Form(
              "(https://[a-zA-Z0-9.-]+|http://(127\\.0\\.0\\.1|localhost))(:\\d{1,5})?",
              "https://HOST, since a token is sent to it"));

  static BigQueryAddress of(Endpoint endpoint) {
    Matcher url = URL.matcher(endpoint.location());
    if (!url.matches()) {
      throw Errors.usage("A BigQuery URL is written bigquery://project/dataset?location=EU.");
    }
    Map<String, String> parameters = new TreeMap<>();
    ServerUrl.readParameters(url.group(3), parameters);
    UrlParameters.validate("BigQuery", parameters, FORMS);
    if (SIGN_INS.stream().filter(parameters::containsKey).count() > 1) {
      throw Errors.usage("A BigQuery URL takes only one of %s.", String.join(", ", SIGN_INS));
    }
    return new BigQueryAddress(url.group(1), url.group(2), parameters, endpoint.folder());
  }

  Optional<String> parameter(String name) {
    return Optional.ofNullable(parameters.get(name));
  }

  String endpoint() {
    return parameter(ENDPOINT).orElse("https://bigquery.googleapis.com");
  }

  /** The project that runs the jobs, and pays for them. */
  String billingProject() {
    return parameter(BILLING_PROJECT).orElse(project);
  }

  Optional<Long> maximumBytesBilled() {
    return parameter(MAXIMUM_BYTES_BILLED)
        .map(
            size ->
                size.matches("\\d+")
                    ? Long.parseLong(size)
                    : ByteSize.parse(size, MAXIMUM_BYTES_BILLED));
  }

  String identity(String anyDataset) {
    return "bigquery://" + project + "/" + anyDataset;
  }

  /** Returns a text without secrets that is equal only for URLs that one session can serve. */
  String session() {
    return "bigquery://" + project + "#" + Digest.of(parameters.toString());
  }

  @Override
  public String toString() {
    return identity(dataset);
  }
}
