package dev.ringpoll.experiments.results;

import dev.ringpoll.experiments.model.Source;
import dev.ringpoll.experiments.model.Verdict;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Brings a manifest of format 1 up to date, in memory. A claim's source was text, and targets had a list of their own. */
final class Format1 {
    private static final String INFERRED = ", our inference";

    private Format1() {}

    static void migrate(JsonNode manifest) {
        for (JsonNode experiment : manifest.path("experiments")) {
            if (experiment.path("declaration") instanceof ObjectNode declaration
                    && declaration.path("claims") instanceof ArrayNode claims) {
                claims.forEach(claim -> claim.asObject()
                        .set(
                                "source",
                                Results.JSON.valueToTree(
                                        source(claim.path("source").asString()))));
                for (JsonNode target : declaration.path("targets")) {
                    claims.add(target.asObject()
                            .put("margin", 0.0)
                            .put("ifAllHold", Verdict.MET.name())
                            .put("ifAnyFails", Verdict.MISSED.name())
                            .put("minCpus", 1)
                            .set(
                                    "source",
                                    Results.JSON.valueToTree(
                                            new Source(Source.Kind.TARGET, "engineering target", false))));
                }
                declaration.remove("targets");
            }
        }
    }

    private static Source source(String text) {
        Source.Kind kind = text.startsWith(Source.THREAD)
                ? Source.Kind.THREAD
                : text.startsWith("golang/go#") ? Source.Kind.OTHER_GO_ISSUE : Source.Kind.OTHER;
        return new Source(kind, text.replace(INFERRED, ""), text.endsWith(INFERRED));
    }
}
