package dev.ringpoll.services;

/** What a service answers under one name. */
interface Page {
    /** @param rest what follows the name and its slash in the path */
    String answer(String rest) throws Exception;
}
