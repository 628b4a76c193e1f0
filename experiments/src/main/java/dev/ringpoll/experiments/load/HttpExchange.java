package dev.ringpoll.experiments.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** The one request that an HTTP load repeats, and what its responses must be. A generator's threads share it. */
public final class HttpExchange {
    /** The most that a response or a file of the settings may hold. */
    static final int MAX_BYTES = 16 << 20;

    private static final String TOKEN = "[\\w!#$%&'*+.^`|~-]+";
    private static final int QUOTED_BYTES = 40;

    final String method;
    private final String path;
    private final List<String> fields;
    private final byte[] body;
    private final int status;
    /** A byte in each character. Null if whole bodies are compared. */
    private final @Nullable String expectedText;

    private final boolean bodyWasGiven;
    /** Unless it was given, the first response of the right status sets it. */
    private final AtomicReference<byte @Nullable []> expectedBody = new AtomicReference<>();

    /** Reads the files that the settings name. */
    public HttpExchange(Settings settings) throws IOException {
        method = settings.has(Setting.METHOD)
                ? settings.decoded(Setting.METHOD).strip().toUpperCase(Locale.ROOT)
                : settings.has(Setting.BODY) ? "POST" : "GET";
        if (!method.matches(TOKEN)) {
            throw new IllegalArgumentException("--method: '" + method + "' is not one word, such as PUT");
        }
        path = pathOf(settings.decoded(Setting.HTTP).strip());
        fields = fieldsOf(settings.decoded(Setting.HEADER));
        body = contents(Setting.BODY, settings.decoded(Setting.BODY));
        status = settings.number(Setting.EXPECT_STATUS);
        expectedText = settings.has(Setting.EXPECT_TEXT)
                ? new String(settings.decoded(Setting.EXPECT_TEXT).getBytes(UTF_8), ISO_8859_1)
                : null;
        bodyWasGiven = settings.has(Setting.EXPECT_BODY);
        if (bodyWasGiven) {
            settings.refuse(List.of(Setting.EXPECT_TEXT), "cannot be combined with --expect-body");
            expectedBody.set(contents(Setting.EXPECT_BODY, settings.decoded(Setting.EXPECT_BODY)));
        }
    }

    byte[] requestTo(String authority) {
        List<String> lines = new ArrayList<>(List.of(method + " " + path + " HTTP/1.1"));
        if (fields.stream().noneMatch(field -> field.matches("(?i)host:.*"))) {
            lines.add("Host: " + authority);
        }
        lines.addAll(fields);
        if (body.length > 0 || method.matches("POST|PUT|PATCH")) {
            lines.add("Content-Length: " + body.length);
        }
        byte[] head = (String.join("\r\n", lines) + "\r\n\r\n").getBytes(UTF_8);
        return ByteBuffer.allocate(head.length + body.length)
                .put(head)
                .put(body)
                .array();
    }

    /** As {@link Client#error}. */
    String errorIn(ResponseReader.Response response) {
        byte[] actual = response.body();
        if (status == 0 ? response.status() / 100 != 2 : response.status() != status) {
            return "answered " + response.status() + " and not " + (status == 0 ? "2xx" : status) + ", with "
                    + quote(actual, 0);
        }
        if (expectedText != null) {
            return new String(actual, ISO_8859_1).contains(expectedText)
                    ? ""
                    : "sent a body without the expected text: " + quote(actual, 0);
        }
        int wrong = Arrays.mismatch(expectedBody.updateAndGet(known -> known == null ? actual : known), actual);
        return wrong < 0
                ? ""
                : "sent a body that differs from " + (bodyWasGiven ? "the expected one" : "its first") + " at byte "
                        + wrong + ": " + quote(actual, wrong)
                        + (bodyWasGiven ? "" : " (if bodies vary, give --expect-text)");
    }

    private static String quote(byte[] bytes, int from) {
        int count = Math.min(bytes.length - from, QUOTED_BYTES);
        return "'" + new String(bytes, from, count, UTF_8).replaceAll("\\p{Cc}", " ") + "'";
    }

    private static String pathOf(String typed) {
        try {
            URI uri = new URI(typed);
            if (uri.isAbsolute() || uri.getFragment() != null) {
                throw new URISyntaxException(typed, "It has a host or a fragment");
            }
            return (typed.startsWith("/") ? "" : "/") + uri.toASCIIString();
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("--http takes a path, such as /orders/7?full=1. " + e.getMessage(), e);
        }
    }

    /** Each line is a field, or names a file of fields. */
    private static List<String> fieldsOf(String lines) {
        List<String> fields = lines.lines()
                .flatMap(line -> new String(Uncheck.get(() -> contents(Setting.HEADER, line)), UTF_8).lines())
                .map(line -> line.replace("\uFEFF", "").strip())
                .filter(line -> !line.isEmpty())
                .toList();
        for (String field : fields) {
            if (!field.matches(TOKEN + ":[\\P{Cc}\t]*")) {
                throw new IllegalArgumentException("--header: write each as 'Name: value', on one line");
            }
            if (field.matches("(?i)(content-length|transfer-encoding):.*")) {
                throw new IllegalArgumentException(
                        "--header: the length follows from --body, so leave out '" + field + "'");
            }
        }
        return fields;
    }

    /** The text itself, or the bytes of the file that it names after an at sign. */
    private static byte[] contents(Setting setting, String text) throws IOException {
        if (!text.startsWith("@")) {
            return text.getBytes(UTF_8);
        }
        Path file = Path.of(text.substring(1));
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException(setting.flag() + ": there is no file " + file);
        }
        if (Files.size(file) > MAX_BYTES) {
            throw new IllegalArgumentException(
                    setting.flag() + ": " + file + " has over " + (MAX_BYTES >> 20) + " MiB");
        }
        return Files.readAllBytes(file);
    }
}
