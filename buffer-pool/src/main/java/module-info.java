/** Off-heap slabs, size classes and leases. */
module dev.ringpoll.pool {
    requires static transitive org.jspecify;

    exports dev.ringpoll.pool;
}
