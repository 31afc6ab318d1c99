package dev.lockstep.command.alert;

import dev.lockstep.text.Json;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The request body that each webhook service accepts. A service is recognized by the path of its
 * URL, which stays the same in every region and behind a proxy.
 */
public enum AlertFormat {
  DISCORD("/api(/v\\d+)?/webhooks/\\d+/[\\w-]+/?"),
  GOOGLE_CHAT("/v1/spaces/[^/]+/messages"),
  TEAMS_CONNECTOR("/webhookb2/.+"),
  /**
   * Any Logic App or Power Automate flow has such a path, not only those for Teams, so the body
   * keeps the plain JSON fields too.
   */
  TEAMS_WORKFLOW(".*/workflows/[^/]+/triggers/manual/paths/invoke/?"),
  /** Slack, Mattermost, and programs. */
  PLAIN(".*");

  private static final int DISCORD_CHARACTERS = 2000;

  private final Pattern path;

  AlertFormat(String path) {
    this.path = Pattern.compile(path);
  }

  public static AlertFormat of(URI webhook) {
    return Stream.of(values())
        .filter(format -> format.path.matcher(webhook.getRawPath()).matches())
        .findFirst()
        .orElse(PLAIN);
  }

  public Json body(Alert alert) {
    return switch (this) {
      case DISCORD ->
          new Json()
              .put("content", alert.textWithin(DISCORD_CHARACTERS))
              .put("allowed_mentions", new Json().put("parse", List.of()));
      // Google Chat rejects a body with a field that it does not know.
      case GOOGLE_CHAT -> new Json().put("text", alert.text());
      case TEAMS_CONNECTOR -> withCard(new Json(), alert.text());
      case TEAMS_WORKFLOW -> withCard(alert.toJson(), alert.text());
      case PLAIN -> alert.toJson();
    };
  }

  /** Adds an Adaptive Card. A TextRun, unlike a TextBlock, is not read as Markdown. */
  private static Json withCard(Json body, String text) {
    List<Json> lines =
        text.lines()
            .map(line -> new Json().put("type", "TextRun").put("text", line))
            .map(run -> new Json().put("type", "RichTextBlock").put("inlines", List.of(run)))
            .toList();
    Json card = new Json().put("type", "AdaptiveCard").put("version", "1.2").put("body", lines);
    Json attachment =
        new Json()
            .put("contentType", "application/vnd.microsoft.card.adaptive")
            .put("content", card);
    return body.put("type", "message").put("attachments", List.of(attachment));
  }
}
