package dev.ringpoll.experiments.paper;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.model.Comparison;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Quantity;
import dev.ringpoll.experiments.model.Quantity.Form;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Some points of a stage, in one metric. Its measures are taken at the first of those points. */
public final class Slice {
    private final StageData stage;
    private final Flags filter;
    private final Metric metric;

    Slice(StageData stage, Flags filter, Metric metric) {
        this.stage = stage;
        this.filter = filter;
        this.metric = metric;
    }

    public String name() {
        return stage.name();
    }

    public boolean measured() {
        return !cells().isEmpty();
    }

    /** Only the points that have these settings, such as {@code "connections=1 payload=128"}. */
    public Slice at(String settings) {
        return new Slice(stage, filter.with(Flags.of(settings)), metric);
    }

    /** In another metric, named by its column. */
    public Slice metric(String column) {
        return new Slice(stage, filter, Metric.valueOf(column.toUpperCase(Locale.ROOT)));
    }

    /** A slice for each point that was measured. */
    public List<Slice> points() {
        return cells().stream()
                .map(Cell::point)
                .distinct()
                .map(point -> new Slice(stage, point, metric))
                .toList();
    }

    public boolean has(String setting) {
        return point().has(setting);
    }

    /** Zero if the point has no such setting. */
    public long setting(String name) {
        return point().number(name, 0);
    }

    /** Whom a "best of" contestant stands for. */
    public String pick(String contestant) {
        return cell(contestant).map(Cell::pick).orElse(contestant);
    }

    public Measure value(String contestant) {
        Optional<Cell> cell = cell(contestant);
        var quantity =
                new Quantity(stage.stageName(), List.of(point()), metric, Form.VALUE, contestant, contestant, null);
        return new Measure(
                describe(contestant),
                cell.flatMap(found -> found.estimate(metric)).orElse(null),
                cell.map(Cell::marks).orElse(List.of()),
                (expect, limit) -> stage.judge(new Comparison(quantity, expect, limit)));
    }

    public Measure ratio(String subject, String baseline) {
        return compare(Form.RATIO, subject, baseline, this);
    }

    /** The ratio here, over the same ratio at another point of the stage. */
    public Measure growth(String subject, String baseline, Slice from) {
        return compare(Form.GROWTH, subject, baseline, from);
    }

    private Measure compare(Form form, String subject, String baseline, Slice from) {
        var quantity = new Quantity(stage.stageName(), List.of(point()), metric, form, subject, baseline, from.point());
        Measure.Judge judge = (expect, limit) -> stage.judge(new Comparison(quantity, expect, limit));
        stage.requireKnown(baseline);
        boolean paired = cell(subject).isPresent() && from.cell(baseline).isPresent();
        Optional<Evidence> evidence = paired ? Optional.of(stage.judge(quantity.lower())) : Optional.empty();
        Estimate effect = evidence.map(Evidence::effect).orElse(null);
        return new Measure(
                describe(subject + " / " + baseline),
                effect,
                evidence.map(Evidence::marks).orElse(List.of()),
                judge);
    }

    private String describe(String who) {
        return metric.column() + " of " + who + " in " + (name() + " " + filter).strip();
    }

    private Optional<Cell> cell(String contestant) {
        stage.requireKnown(contestant);
        Flags point = point();
        return cells().stream()
                .filter(cell -> cell.point().equals(point) && cell.contestant().equals(contestant))
                .findFirst();
    }

    private Flags point() {
        return cells().stream().map(Cell::point).findFirst().orElse(filter);
    }

    private List<Cell> cells() {
        return stage.cells().stream()
                .filter(cell -> cell.point().with(filter).equals(cell.point()))
                .toList();
    }
}
