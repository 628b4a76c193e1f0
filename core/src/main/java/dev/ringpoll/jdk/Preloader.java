package dev.ringpoll.jdk;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads classes before a carrier, the monitor or a waker can be the first to use them. A class loader takes locks that
 * virtual threads take too, such as those of a jar file and of the JDK's common cleaner. A carrier that waited for one
 * could be waiting for a thread that only it can run.
 */
public final class Preloader {
    /** Taken from this class's name, since a shaded jar may have moved the packages. */
    private static final String OWN_PREFIX = Preloader.class.getPackageName().replaceFirst("jdk$", "");

    /** Names are added only after a whole walk. Threads that race each make their own, and so need no lock. */
    private static final Set<String> LOADED = ConcurrentHashMap.newKeySet();

    private Preloader() {}

    /**
     * Initialises each class of ringpoll's that the root refers to, directly or through others, and loads the JDK's
     * classes that those name. It leaves out a class that needs a module which this JVM lacks.
     */
    public static void loadClassesUsedBy(Class<?> root) throws IOException {
        Set<String> seen = new HashSet<>();
        Deque<String> names = new ArrayDeque<>(List.of(root.getName()));
        while (!names.isEmpty()) {
            String name = names.pop();
            if (!LOADED.contains(name) && seen.add(name)) {
                names.addAll(load(name, root.getClassLoader()));
            }
        }
        LOADED.addAll(seen);
    }

    /** Returns the names to go on with. */
    private static List<String> load(String name, ClassLoader loader) throws IOException {
        Class<?> type;
        try {
            type = Class.forName(name, false, loader);
        } catch (ClassNotFoundException | NoClassDefFoundError _) {
            return List.of();
        }
        if (!name.startsWith(OWN_PREFIX)) {
            return List.of();
        }
        try {
            Class.forName(name, true, loader);
        } catch (ClassNotFoundException e) {
            throw new AssertionError("the class is already loaded", e);
        }
        return classesNamedBy(type);
    }

    private static List<String> classesNamedBy(Class<?> type) throws IOException {
        List<String> names = new ArrayList<>();
        try (InputStream file = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (file == null) {
                throw new IOException("the loader of " + type + " does not give access to its class file");
            }
            for (PoolEntry entry : ClassFile.of().parse(file.readAllBytes()).constantPool()) {
                if (entry instanceof ClassEntry named) {
                    names.add(named.asInternalName().replace('/', '.'));
                }
            }
        }
        return names;
    }
}
