package dev.ringpoll.services;

import java.net.InetSocketAddress;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Spring Boot, on Tomcat. */
@RestController
@EnableAutoConfiguration
final class SpringService {
    private final Pages pages;

    SpringService(Pages pages) {
        this.pages = pages;
    }

    static void start(InetSocketAddress address, boolean virtual, Pages pages) {
        SpringApplication application = new SpringApplication(SpringService.class);
        application.setDefaultProperties(Map.of(
                "server.address",
                address.getHostString(),
                "server.port",
                address.getPort(),
                "spring.threads.virtual.enabled",
                virtual));
        application.addInitializers(context -> context.getBeanFactory().registerSingleton("pages", pages));
        application.run();
    }

    @GetMapping("/{*path}")
    String get(@PathVariable("path") String path) {
        return pages.answer(path);
    }
}
