package dev.ringpoll.experiments.view;

import dev.ringpoll.experiments.advise.Choice;
import dev.ringpoll.experiments.advise.Choice.Standing;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Whether to move from epoll to io_uring, by one folder's choices of backend. */
public record Answer(List<ChoiceView> backends) {
    public String headline() {
        boolean uring = count(choice -> choice.pick().equals(Choice.IO_URING)) > 0;
        boolean epoll = count(choice -> choice.pick().equals(Choice.EPOLL)) > 0;
        long decided = count(choice -> choice.standing().compareTo(Standing.UNDECIDED) < 0);
        if ((uring && epoll) || count(choice -> choice.standing() == Standing.DEPENDS) > 0) {
            return "Only for some workloads.";
        }
        if (decided == 0) {
            return "These runs cannot tell.";
        }
        String scope = ", in the " + decided + " of " + backends.size() + " situations that these runs decide.";
        return (uring ? "Yes" : epoll ? "No" : "It makes no difference") + (decided == backends.size() ? "." : scope);
    }

    public Map<String, String> situationsByPick() {
        var situations = new LinkedHashMap<String, String>();
        backends.stream()
                .sorted(Comparator.comparing((ChoiceView each) -> each.choice().standing())
                        .thenComparing(each -> each.choice().pick().equals(Choice.EPOLL)))
                .forEach(each ->
                        situations.merge(each.choice().pick(), each.summary(), (some, more) -> some + "; " + more));
        return situations;
    }

    private long count(Predicate<Choice> kind) {
        return backends.stream().map(ChoiceView::choice).filter(kind).count();
    }
}
