package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import j2html.tags.DomContent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** {@code report.html}: one file that needs no network. */
public final class HtmlReport {
    private static final String ECHARTS = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";
    private static final String OWN_FILES = "/dev/ringpoll/experiments/report/";
    private static final String NOTHING_FROM_OUTSIDE =
            "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

    private static final String HOW_TO_READ = """
            An effect such as 0.80x is a ratio of paired runs. The noise floor is how far the interval of one contestant \
            against itself reached. "No difference" needs the whole interval inside the margin, and a verdict on cost \
            needs the server's and the machine's CPU to agree.""";
    private static final String MARKS = """
            Generator-limited: the load generator, not the server, set the rate. Unsteady: warm-up ended before the \
            rate had settled. Steal: the hypervisor took CPU time away. Shared CPUs: server and generator had no CPUs \
            of their own. A contestant whose name ends in "-again" is a second copy, run for the noise floor.""";

    private HtmlReport() {}

    public static void write(List<Results> folders, Path file) throws IOException {
        List<Source> sources = Source.of(folders);
        List<String> experiments = sources.stream()
                .flatMap(source -> source.findings().stream())
                .map(findings -> findings.experiment().name())
                .distinct()
                .toList();
        var provenance = new ArrayList<DomContent>();
        for (Source source : sources) {
            provenance.add(provenance(source));
        }
        var head = head(
                meta().withCharset("utf-8"),
                meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                meta().attr("http-equiv", "Content-Security-Policy").withContent(NOTHING_FROM_OUTSIDE),
                title("ringpoll report"),
                style(rawHtml(resource(OWN_FILES + "report.css"))));
        var body = body(
                h1("Should a Go-style runtime move from epoll to io_uring?"),
                each(sources, HtmlReport::summary),
                VerdictTable.ofClaims(sources).render(),
                p(small(HOW_TO_READ)),
                nav(each(experiments, name -> a(name).withHref("#" + name)))
                        .with(
                                a("engineering targets").withHref("#engineering"),
                                a("these runs").withHref("#runs")),
                each(experiments, name -> new ExperimentSection(name, sources).render()),
                section(
                                h2("Engineering targets"),
                                p(
                                        "Goals for this implementation, not findings. One is met only if its whole interval is."),
                                VerdictTable.ofTargets(sources).render())
                        .withId("engineering"),
                section(h2("These runs"), p(MARKS), div().with(provenance).withClass("folders"))
                        .withId("runs"),
                script(rawHtml(resource(ECHARTS))),
                script(rawHtml(resource(OWN_FILES + "report.js"))));
        ResultFolder.replace(file, document(html(head, body).withLang("en")));
    }

    private static DomContent summary(Source source) {
        Manifest manifest = source.results().manifest();
        List<String> machines = source.findings().stream()
                .map(Findings::environment)
                .map(where -> where.kernel() + ", " + where.cpus() + " CPUs")
                .distinct()
                .toList();
        long troubled = source.findings().stream()
                .flatMap(findings -> findings.stages().stream()
                        .flatMap(stage -> findings.cells().of(stage).stream()
                                .filter(cell -> cell.runs().size() < stage.repetitions())))
                .count();
        var warnings = new ArrayList<>(source.results().warnings());
        if (troubled > 0) {
            warnings.add("Runs are missing from " + troubled
                    + " rows of the tables below: failed, unavailable or not yet measured. Their notes say which.");
        }
        String line = source.results().runs().size() + " runs of the " + manifest.profile() + " profile on "
                + String.join(" and ", machines) + ", over loopback.";
        return div(
                p(b(source.label()), text(" " + line)),
                each(warnings, warning -> p(warning).withClass("problem")));
    }

    private static DomContent provenance(Source source) throws IOException {
        Manifest manifest = source.results().manifest();
        var experimentsByPlace = new LinkedHashMap<Environment, List<String>>();
        source.findings()
                .forEach(findings -> experimentsByPlace
                        .computeIfAbsent(findings.environment(), _ -> new ArrayList<>())
                        .add(findings.experiment().name()));
        var facts = dl(
                fact("command", manifest.command()),
                fact("started", manifest.started()),
                fact("seed", Long.toString(manifest.seed())),
                fact("steal limit", Wording.percent(manifest.stealLimitPercent() / 100)));
        experimentsByPlace.forEach((where, names) -> facts.with(
                fact("experiments", String.join(", ", names)),
                fact("machine", where.cpus() + " x " + where.cpu() + ", " + where.kernel()),
                fact("JDK", where.jdk()),
                fact("limits", where.openFilesLimit() + " open files, " + where.lockedBytesLimit() + " locked bytes"),
                fact("commit", where.commit() + ", build " + where.build())));
        source.results().runs().stream()
                .filter(run -> run.status() == Run.Status.OK && !run.note().isEmpty())
                .map(Run::note)
                .distinct()
                .sorted()
                .forEach(version -> facts.with(fact("peer", version)));
        String csv = Base64.getEncoder().encodeToString(source.results().csv().getBytes(UTF_8));
        return div(
                small(source.label()).withClass("source"),
                facts,
                a("Download results.csv")
                        .withHref("data:text/csv;base64," + csv)
                        .attr("download", "results.csv"));
    }

    private static DomContent fact(String name, String value) {
        return each(dt(name), dd(value));
    }

    private static String resource(String name) throws IOException {
        return IOUtils.resourceToString(name, UTF_8);
    }
}
