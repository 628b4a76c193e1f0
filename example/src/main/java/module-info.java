/** An echo over ringpoll. The backends are found at run time. */
module example {
    requires dev.ringpoll.core;
}
