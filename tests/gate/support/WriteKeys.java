import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Kafka's own producer, driven a line at a time so that one JVM serves many cases.
 *
 * <p>A line is `ADDRESS TOPIC FIRST END [NAME=VALUE...]`. It writes the keys from `customer:FIRST` up to, but not
 * including, `customer:END`, and is answered with `ok` or an exception. A setting goes to the producer, except for:
 *
 * <pre>
 * rounds=N          writes each key N times, and each round is a transaction if there is a transactional.id
 * tombstones=true   writes null values
 * age.ms=N          dates the records this far back
 * </pre>
 */
public class WriteKeys {
    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            var settings = new HashMap<String, String>();
            settings.put("bootstrap.servers", words[0]);
            for (int index = 4; index < words.length; index++) {
                String[] setting = words[index].split("=", 2);
                settings.put(setting[0], setting[1]);
            }
            try {
                write(settings, words[1], Integer.parseInt(words[2]), Integer.parseInt(words[3]));
                System.out.println("ok");
            } catch (Exception error) {
                System.out.println(error.toString().replace('\n', ' '));
            }
        }
        System.exit(0);
    }

    static void write(Map<String, String> settings, String topic, int first, int end) throws Exception {
        int rounds = Integer.parseInt(settings.getOrDefault("rounds", "1"));
        String value = settings.containsKey("tombstones") ? null : "x".repeat(200);
        long timestamp = System.currentTimeMillis() - Long.parseLong(settings.getOrDefault("age.ms", "0"));
        boolean isTransactional = settings.containsKey("transactional.id");
        var config = new HashMap<String, Object>(settings);
        var sent = new ArrayList<Future<?>>();
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            if (isTransactional) {
                producer.initTransactions();
            }
            for (int round = 0; round < rounds; round++) {
                if (isTransactional) {
                    producer.beginTransaction();
                }
                for (int number = first; number < end; number++) {
                    sent.add(producer.send(new ProducerRecord<>(topic, null, timestamp, "customer:" + number, value)));
                }
                if (isTransactional) {
                    producer.commitTransaction();
                }
            }
        }
        for (var record : sent) {
            record.get();
        }
    }
}
