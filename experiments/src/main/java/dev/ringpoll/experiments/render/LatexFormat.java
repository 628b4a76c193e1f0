package dev.ringpoll.experiments.render;

import freemarker.core.CommonMarkupOutputFormat;
import freemarker.core.CommonTemplateMarkupOutputModel;
import java.io.IOException;
import java.io.Writer;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Escapes all that a template inserts, so that text from a result folder stays text. */
final class LatexFormat extends CommonMarkupOutputFormat<LatexFormat.Markup> {
    static final LatexFormat INSTANCE = new LatexFormat();

    static final class Markup extends CommonTemplateMarkupOutputModel<Markup> {
        Markup(@Nullable String plainText, @Nullable String markup) {
            super(plainText, markup);
        }

        @Override
        public LatexFormat getOutputFormat() {
            return INSTANCE;
        }
    }

    private LatexFormat() {}

    @Override
    public String getName() {
        return "LaTeX";
    }

    @Override
    public String getMimeType() {
        return "application/x-latex";
    }

    @Override
    public String escapePlainText(String text) {
        return text.codePoints().mapToObj(LatexFormat::escape).collect(Collectors.joining());
    }

    @Override
    public void output(String text, Writer out) throws IOException {
        out.write(escapePlainText(text));
    }

    @Override
    public boolean isLegacyBuiltInBypassed(String builtIn) {
        return false;
    }

    @Override
    protected Markup newTemplateMarkupOutputModel(@Nullable String plainText, @Nullable String markup) {
        return new Markup(plainText, markup);
    }

    private static String escape(int character) {
        return switch (character) {
            case '\\' -> "\\textbackslash{}";
            case '^' -> "\\textasciicircum{}";
            case '~' -> "\\textasciitilde{}";
            case '#', '$', '%', '&', '_', '{', '}' -> "\\" + Character.toString(character);
            // After a command or the end of a table's row, these would be read as an option.
            case '[', ']', '*' -> "{" + Character.toString(character) + "}";
            case '\u00a0' -> "~";
            case 'µ' -> "\\textmu{}";
            case '\n', '\r', '\t' -> " ";
            default ->
                isInFont(character) ? Character.toString(character) : String.format(Locale.ROOT, "<U+%04X>", character);
        };
    }

    /** pdfLaTeX stops at a character that it has no glyph for. */
    private static boolean isInFont(int character) {
        return (character >= ' ' && character <= '~') || (character >= 'À' && character <= 'ÿ');
    }
}
