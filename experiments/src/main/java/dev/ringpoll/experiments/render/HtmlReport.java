package dev.ringpoll.experiments.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.profile.Stacks;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.view.Chart;
import dev.ringpoll.experiments.view.FolderView;
import freemarker.template.Configuration;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import one.convert.Arguments;
import one.convert.FlameGraph;
import org.apache.commons.io.IOUtils;
import tools.jackson.databind.json.JsonMapper;

/** {@code report.html}: one file that needs no network. Its template calls the methods of an instance. */
public final class HtmlReport {
    private HtmlReport() {}

    public static void write(List<FolderView> folders, Path file) throws IOException {
        Configuration templates = Templates.configuration();
        templates.setClassForTemplateLoading(HtmlReport.class, "");
        ResultFolder.replace(
                file, Templates.fill(templates, "report.ftlh", Map.of("folders", folders, "page", new HtmlReport())));
    }

    public String echarts() throws IOException {
        return IOUtils.resourceToString("/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js", UTF_8);
    }

    public String json(Chart chart) {
        return JsonMapper.shared().writeValueAsString(chart);
    }

    /** A page of its own, by async-profiler's converter. */
    public String flameGraph(List<Stacks> runs) throws IOException {
        var graph = new FlameGraph(new Arguments("--title", "CPU samples", "--inverted", "--minwidth", "0.1"));
        for (Stacks run : runs) {
            // The converter writes names into a script as they are, where a tag could end it.
            graph.parseCollapsed(
                    new StringReader(run.toString().replace('<', '‹').replace('>', '›')));
        }
        var page = new ByteArrayOutputStream();
        graph.dump(page);
        return page.toString(UTF_8);
    }
}
