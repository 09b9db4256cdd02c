import java.util.concurrent.TimeUnit;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.kafka.KafkaAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.core.KafkaTemplate;

/** A Spring Boot application that writes a record to each topic in its arguments, and prints what came of it. */
@SpringBootConfiguration(proxyBeanMethods = false)
@ImportAutoConfiguration(KafkaAutoConfiguration.class)
public class SpringWriter {
    @SuppressWarnings("unchecked")
    public static void main(String[] topics) {
        var builder = new SpringApplicationBuilder(SpringWriter.class).bannerMode(Banner.Mode.OFF);
        try (var context = builder.properties("logging.level.root=off").run()) {
            KafkaTemplate<String, String> template = context.getBean(KafkaTemplate.class);
            for (String topic : topics) {
                try {
                    template.send(topic, "value").get(60, TimeUnit.SECONDS);
                    System.out.println(topic + " written");
                } catch (Exception error) {
                    Throwable cause = NestedExceptionUtils.getMostSpecificCause(error);
                    System.out.println(topic + " " + cause.getClass().getSimpleName());
                }
            }
        }
    }
}
