import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/**
 * A Kafka Streams application that counts the values in ID-input, through ID-values-repartition and
 * ID-counts-changelog. It prints its first count, or what stopped it.
 *
 * <p>Arguments: a client properties file, the application's ID, and a folder for its state.
 */
public class CountValues {
    public static void main(String[] arguments) throws Exception {
        var properties = new Properties();
        properties.load(Files.newBufferedReader(Path.of(arguments[0])));
        properties.put("application.id", arguments[1]);
        properties.put("state.dir", arguments[2]);
        properties.put("default.key.serde", Serdes.StringSerde.class);
        properties.put("default.value.serde", Serdes.StringSerde.class);
        properties.put("statestore.cache.max.bytes", "0");

        var outcome = new CompletableFuture<String>();
        var builder = new StreamsBuilder();
        builder.<String, String>stream(arguments[1] + "-input")
            .groupBy((key, value) -> value, Grouped.as("values"))
            .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
            .toStream()
            .foreach((value, count) -> outcome.complete("counted " + value + "=" + count));

        var streams = new KafkaStreams(builder.build(), properties);
        streams.setUncaughtExceptionHandler(error -> {
            var causes = new StringBuilder("failed");
            for (var cause = error; cause != null; cause = cause.getCause()) {
                causes.append(": ").append(cause);
            }
            outcome.complete(causes.toString());
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
        System.out.println(outcome.completeOnTimeout("timed out", 120, TimeUnit.SECONDS).get());
        streams.close(Duration.ofSeconds(30));
        System.exit(0);
    }
}
