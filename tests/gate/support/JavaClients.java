import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Kafka's own clients, driven a line at a time so that one JVM serves many cases.
 *
 * <p>The arguments are a SASL_PLAINTEXT address and every user's PLAIN password. Each line of input is answered
 * with `ok`, or with the name of the exception that was the root cause.
 *
 * <pre>
 * ADMIN allow USER OPERATION RESOURCE_TYPE PATTERN_TYPE NAME
 * USER consume TOPIC GROUP PROTOCOL SECONDS
 * USER transact TOPIC TRANSACTIONAL_ID SECONDS
 * </pre>
 */
public class JavaClients {
    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            var config = login(arguments[0], words[0], arguments[1]);
            try {
                switch (words[1]) {
                    case "allow" -> allow(config, words[2], words[3], words[4], words[5], words[6]);
                    case "consume" -> consume(config, words[2], words[3], words[4], seconds(words[5]));
                    case "transact" -> transact(config, words[2], words[3], seconds(words[4]));
                    default -> throw new IllegalArgumentException(line);
                }
                System.out.println("ok");
            } catch (Exception error) {
                System.out.println(rootCause(error).getClass().getSimpleName());
            }
        }
        System.exit(0);
    }

    static Duration seconds(String number) {
        return Duration.ofSeconds(Long.parseLong(number));
    }

    static Throwable rootCause(Throwable error) {
        boolean isRoot = error instanceof TimeoutException || error.getCause() == null;
        return isRoot ? error : rootCause(error.getCause());
    }

    static Map<String, Object> login(String address, String user, String password) {
        var config = new HashMap<String, Object>();
        config.put("bootstrap.servers", address);
        config.put("security.protocol", "SASL_PLAINTEXT");
        config.put("sasl.mechanism", "PLAIN");
        config.put("sasl.jaas.config", "org.apache.kafka.common.security.plain.PlainLoginModule required "
                + "username=\"%s\" password=\"%s\";".formatted(user, password));
        return config;
    }

    static void allow(Map<String, Object> config, String user, String operation, String type, String pattern,
            String name) throws Exception {
        var resource = new ResourcePattern(ResourceType.fromString(type), name, PatternType.valueOf(pattern));
        var entry = new AccessControlEntry(
                "User:" + user, "*", AclOperation.fromString(operation), AclPermissionType.ALLOW);
        try (var admin = Admin.create(config)) {
            admin.createAcls(List.of(new AclBinding(resource, entry))).all().get();
        }
    }

    /** Joins the group and reads a record. It commits nothing, so the next consumer finds that record too. */
    static void consume(Map<String, Object> config, String topic, String group, String protocol, Duration limit) {
        config.put("group.id", group);
        config.put("group.protocol", protocol);
        config.put("auto.offset.reset", "earliest");
        config.put("enable.auto.commit", false);
        config.put("fetch.max.wait.ms", 50);
        var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
        var closing = Duration.ZERO;
        try {
            consumer.subscribe(List.of(topic));
            if (consumer.poll(limit).isEmpty()) {
                throw new TimeoutException("no record");
            }
            // A member has to leave properly, or the next one waits for its session to end.
            closing = limit;
        } finally {
            try {
                consumer.close(CloseOptions.timeout(closing));
            } catch (RuntimeException error) {
                // A consumer that never joined may fail to leave, which must not hide why it never joined.
            }
        }
    }

    /** Writes a record in a transaction, and commits it. */
    static void transact(Map<String, Object> config, String topic, String id, Duration limit) {
        config.put("transactional.id", id);
        config.put("max.block.ms", limit.toMillis());
        var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
        try {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "value"));
            producer.commitTransaction();
        } finally {
            producer.close(Duration.ZERO);
        }
    }
}
