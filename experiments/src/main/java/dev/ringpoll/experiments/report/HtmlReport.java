package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** {@code report.html}: one file that needs no network. */
public final class HtmlReport {
    private static final String ECHARTS = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";
    private static final String OWN_FILES = "/dev/ringpoll/experiments/report/";
    private static final String NOTHING_FROM_OUTSIDE =
            "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

    private static final String HOW_TO_READ = """
            An effect such as 0.80x is a ratio of paired runs, and CPU is the server's for each request. A row marked \
            (+2) has two more comparisons, which its experiment lists; it shows the one that settles the verdict or \
            keeps it open. "No difference" needs the whole interval inside the margin, and a verdict on cost needs the \
            server's and the machine's CPU to agree.""";
    private static final String MARKS = """
            Generator-limited: the load generator, not the server, set the rate. Overloaded: the server fell behind the offered rate. \
            Unsteady: the cost of a request \
            had not settled. Steal: the hypervisor took CPU time away. Shared CPUs: server and generator had no CPUs \
            of their own. A contestant whose name ends in "-again" is a second copy, run for the noise floor: how far \
            from 1 the interval of a contestant against itself reached.""";

    private HtmlReport() {}

    public static void write(List<Results> folders, Path file) throws IOException {
        List<Source> sources = Source.of(folders);
        List<String> experiments = sources.stream()
                .flatMap(source -> source.findings().stream())
                .map(findings -> findings.experiment().name())
                .distinct()
                .toList();
        var head = head(
                meta().withCharset("utf-8"),
                meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                meta().attr("http-equiv", "Content-Security-Policy").withContent(NOTHING_FROM_OUTSIDE),
                title("ringpoll report"),
                style(rawHtml(resource(OWN_FILES + "report.css"))));
        var body = body(
                h1("Should a Go-style runtime move from epoll to io_uring?"),
                Widgets.sideBySide(
                        sources,
                        source -> each(new Answer(source.choices()).render(), new Provenance(source).summary())),
                VerdictTable.render(sources),
                p(small(HOW_TO_READ)),
                ChoiceTable.render(sources),
                each(FolderRatios.of(sources), FolderRatios::render),
                nav(each(experiments, name -> a(name).withHref("#" + name)))
                        .with(a("these runs").withHref("#runs")),
                each(experiments, name -> new ExperimentSection(name, sources).render()),
                section(
                                h2("These runs"),
                                p(MARKS),
                                Widgets.sideBySide(sources, source -> new Provenance(source).details()))
                        .withId("runs"),
                script(rawHtml(resource(ECHARTS))),
                script(rawHtml(resource(OWN_FILES + "report.js"))));
        ResultFolder.replace(file, document(html(head, body).withLang("en")));
    }

    private static String resource(String name) throws IOException {
        return IOUtils.resourceToString(name, UTF_8);
    }
}
