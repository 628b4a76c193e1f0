package dev.ringpoll.conformance.abi;

/** One number that both the bindings and the headers state. It prints as the C expression for that number. */
sealed interface Fact {
    record Constant(String name) implements Fact {
        @Override
        public String toString() {
            return name;
        }
    }

    record StructSize(String struct) implements Fact {
        @Override
        public String toString() {
            return "sizeof(struct " + struct + ")";
        }
    }

    record FieldOffset(String struct, String field) implements Fact {
        @Override
        public String toString() {
            return "offsetof(struct " + struct + ", " + field + ")";
        }
    }

    record FieldSize(String struct, String field) implements Fact {
        @Override
        public String toString() {
            return "sizeof(((struct " + struct + " *) 0)->" + field + ")";
        }
    }
}
