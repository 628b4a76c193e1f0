package dev.ringpoll.conformance.abi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "ringpoll.jextract", matches = "true", disabledReason = "runs with -Pjextract")
class JextractCheckTest extends HeaderCheck {
    private static Headers extracted;

    @BeforeAll
    static void generate() throws Exception {
        Path parent = Files.createDirectories(Path.of("target", "jextract").toAbsolutePath());
        extracted = new ExtractedHeaders("jextract", Files.createTempDirectory(parent, "run"));
    }

    @Override
    Headers headers() {
        return extracted;
    }

    @Test
    void aConstantThatTheHeadersLackIsCaught() throws Exception {
        assertThat(new Bindings(UnknownConstant.class).differencesFrom(headers()))
                .containsExactly("IORING_OP_UNHEARD_OF is not in the headers");
    }
}
