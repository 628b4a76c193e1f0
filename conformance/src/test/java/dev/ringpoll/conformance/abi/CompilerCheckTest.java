package dev.ringpoll.conformance.abi;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CompilerCheckTest extends HeaderCheck {
    private static final Path FOLDER = Path.of("target", "header-check").toAbsolutePath();

    @Override
    Headers headers() {
        return new CompiledHeaders("cc", FOLDER);
    }

    @Test
    void aConstantThatTheHeadersLackIsCaught() {
        assertThatThrownBy(() -> new Bindings(UnknownConstant.class).differencesFrom(headers()))
                .hasMessageContaining("IORING_OP_UNHEARD_OF");
    }

    @Test
    void aMissingCompilerIsNamedWithItsCure() {
        Headers withoutCompiler = new CompiledHeaders(FOLDER.resolve("no-cc").toString(), FOLDER);

        assertThatThrownBy(() -> Bindings.ofLibrary().differencesFrom(withoutCompiler))
                .hasMessageContainingAll("needs a C compiler", "apt install gcc");
    }
}
