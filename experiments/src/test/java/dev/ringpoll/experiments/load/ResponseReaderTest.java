package dev.ringpoll.experiments.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.apache.hc.core5.http.HttpException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResponseReaderTest {
    private final ResponseReader reader = new ResponseReader("GET");

    /** Bodies are made of the bytes that end lines and chunks, so that many a cut looks like an end. */
    @Test
    void aResponseIsWholeExactlyAtItsLastByteHoweverItIsCut() throws Exception {
        var random = new SplittableRandom(1);
        for (int run = 0; run < 2000; run++) {
            var body = new StringBuilder();
            var chunks = new StringBuilder();
            for (int count = random.nextInt(4); count > 0; count--) {
                String chunk = "0\r\n\r\n\r\n".repeat(random.nextInt(1, 40)).substring(random.nextInt(6));
                body.append(chunk);
                chunks.append(Integer.toHexString(chunk.length()) + (random.nextBoolean() ? ";a=b" : "") + "\r\n"
                        + chunk + "\r\n");
            }
            String wire = (random.nextBoolean() ? "HTTP/1.1 103 Early Hints\r\n\r\n" : "") + "HTTP/1.1 200 \r\n"
                    + (random.nextBoolean()
                            ? "content-length: " + body.length() + "\r\n\r\n" + body
                            : "Transfer-Encoding: chunked\r\n\r\n" + chunks + "0\r\n"
                                    + (random.nextBoolean() ? "A: b\r\n" : "") + "\r\n");
            ResponseReader.Response response = null;
            for (int from = 0, to; from < wire.length(); from = to) {
                assertThat(response).as(wire).isNull();
                to = Math.min(wire.length(), from + random.nextInt(1, 2 << random.nextInt(8)));
                response = feed(reader, wire.substring(from, to), false);
            }
            assertThat(response).as(wire).isNotNull();
            assertThat(new String(response.body(), ISO_8859_1)).isEqualTo(body.toString());
            assertThat(response.status()).isEqualTo(200);
            assertThat(response.keepsConnection()).isTrue();
        }
    }

    @Test
    void aBodyWithoutALengthEndsWithTheConnection() throws Exception {
        assertThat(feed(reader, "HTTP/1.0 200 OK\n\nab", false)).isNull();
        ResponseReader.Response response = feed(reader, "", true);
        assertThat(response.body()).containsExactly('a', 'b');
        assertThat(response.keepsConnection()).isFalse();
    }

    @Test
    void theLengthOfAHeadsResponseBringsNoBody() throws Exception {
        assertThat(feed(new ResponseReader("HEAD"), "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n", false)
                        .body())
                .isEmpty();
        assertThat(feed(reader, "HTTP/1.1 204 No Content\r\n\r\n", false).body())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET / HTTP/1.1\r\n\r\n",
                "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nab",
                "HTTP/1.1 200 OK\r\nContent-Length: one\r\n\r\n",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nxyz\r\na\r\n0\r\n\r\n"
            })
    void aMalformedResponseIsRefused(String wire) {
        assertThatThrownBy(() -> feed(reader, wire, false)).isInstanceOf(HttpException.class);
    }

    private static ResponseReader.Response feed(ResponseReader reader, String bytes, boolean ended)
            throws IOException, HttpException {
        reader.append(MemorySegment.ofArray(bytes.getBytes(ISO_8859_1)), bytes.length());
        return reader.poll(ended);
    }
}
