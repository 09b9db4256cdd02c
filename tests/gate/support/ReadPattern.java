import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Properties;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * A consumer with a regex subscription. It prints its topics once it has read a record of each, or those that it
 * was denied.
 *
 * <p>Arguments: a client properties file, the group, and the regular expression.
 */
public class ReadPattern {
    public static void main(String[] arguments) throws Exception {
        var properties = new Properties();
        properties.load(Files.newBufferedReader(Path.of(arguments[0])));
        properties.put("group.id", arguments[1]);
        properties.put("auto.offset.reset", "earliest");
        properties.put("enable.auto.commit", "false");

        try (var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(Pattern.compile(arguments[2]));
            var read = new TreeSet<String>();
            var deadline = Instant.now().plusSeconds(120);
            while ((read.isEmpty() || !read.equals(consumer.subscription())) && Instant.now().isBefore(deadline)) {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> read.add(record.topic()));
            }
            System.out.println("read " + read);
        } catch (TopicAuthorizationException error) {
            System.out.println("denied " + new TreeSet<>(error.unauthorizedTopics()));
        }
    }
}
