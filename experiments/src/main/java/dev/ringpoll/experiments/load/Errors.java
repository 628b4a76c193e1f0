package dev.ringpoll.experiments.load;

import java.io.Serializable;

/**
 * The requests that got a wrong answer, or none. Only an HTTP load goes on after one.
 *
 * @param first what was wrong with the first, in words that follow "the server"
 */
public record Errors(long count, String first) implements Serializable {
    public static final Errors NONE = new Errors(0, "");

    public Errors plus(Errors later) {
        return new Errors(count + later.count, count > 0 ? first : later.first);
    }

    public String describe(long rightAnswers) {
        return count + " of " + (count + rightAnswers) + " requests failed; at the first, the server " + first;
    }
}
