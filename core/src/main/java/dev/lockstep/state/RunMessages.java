package dev.lockstep.state;

import dev.lockstep.text.Json;
import dev.lockstep.text.Message;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The warnings of a run or a check, and the error that ended it, if any. */
public record RunMessages(List<Message> warnings, @Nullable Message error) {
  List<String> fullWarnings() {
    return warnings.stream().map(Message::full).toList();
  }

  @Nullable String fullError() {
    return error == null ? null : error.full();
  }

  /** Returns a copy that has no row values other than keys. */
  RunMessages redact() {
    return new RunMessages(
        warnings.stream().map(Message::redact).toList(), error == null ? null : error.redact());
  }

  /** Reads the fields of a stored run or check. */
  static RunMessages fromJson(Json json) {
    return new RunMessages(
        json.texts("warnings").stream().map(Message::of).toList(),
        Optional.ofNullable(json.textOrNull("error")).map(Message::of).orElse(null));
  }
}
