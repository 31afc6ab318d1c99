package dev.lockstep.pipeline;

import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.util.List;
import java.util.Locale;

/** What a pipeline file's {@code storage} block can say. */
public enum StorageOption {
  S3_ENDPOINT,
  S3_REGION,
  S3_ACCESS_KEY_ID,
  S3_SECRET_ACCESS_KEY,
  S3_SESSION_TOKEN,
  S3_PROFILE,
  S3_PATH_STYLE,
  AZURE_ENDPOINT,
  AZURE_ACCOUNT_KEY,
  AZURE_SAS_TOKEN,
  AZURE_CONNECTION_STRING,
  AZURE_TENANT_ID,
  AZURE_CLIENT_ID,
  AZURE_CLIENT_SECRET,
  SCRATCH_FOLDER,
  SCRATCH_LIMIT;

  /** Only a plain word is shown: without a space after its colon, a name takes in its value. */
  static StorageOption parse(String name) {
    for (StorageOption option : values()) {
      if (option.toString().equals(name)) {
        return option;
      }
    }
    throw Errors.usage(
        "Unknown storage setting%s. %s",
        name.matches("[\\w.-]{1,40}") ? " \"" + name + "\"" : "",
        Words.suggest(name, Sql.each(List.of(values()), StorageOption::toString)));
  }

  /** Refuses a malformed value without showing it. */
  void check(String value) {
    if (this == SCRATCH_LIMIT) {
      ByteSize.parse(value, toString());
    } else if (this == S3_PATH_STYLE && !value.matches("(?i)true|false")) {
      throw Errors.usage("%s is true or false.", this);
    } else if (!value.chars().allMatch(sign -> sign >= ' ')) {
      throw Errors.usage("%s holds a line break or another control character. Remove it.", this);
    }
  }

  /** Such as {@code s3.access_key_id}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replaceFirst("^(s3|azure)_", "$1.");
  }
}
