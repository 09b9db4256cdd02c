//! The text of `--help` and `--version`.

use crate::config::VARIABLES;
use crate::config::client::{Section, variable_of};
use crate::contract::key_names;

pub const VERSION: &str = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), "\n");

const USAGE: &str = "\
A start-up gate for Apache Kafka: waits for the cluster and checks that the required topics are usable.

  KAFKA_BOOTSTRAP_SERVERS=kafka:9092 PREFLIGHT_TOPICS='orders:6:3:2, audit' topic-preflight

Commands:
  topic-preflight [check]                          Wait, check, report, exit
  topic-preflight [check] -- CMD ARGS...           The same, then become CMD
  topic-preflight watch                            The same, then keep checking and serve HTTP, as a sidecar
  topic-preflight probe [startup|ready|live]       Ask the watch on this host
  topic-preflight validate                         Read every setting and file, and print the contract; no network
  topic-preflight describe [--internal] [TOPIC...] Print the cluster's topics as a contract file
  topic-preflight audit [TOPIC or /PATTERN/...]    Show which partitioner placed each topic's keys; only reads
  topic-preflight smoke                            Write and read a record on each broker, in a scratch topic (dev mode)
  topic-preflight delete TOPIC...                  Delete exactly these topics (dev mode)

Contract: a name begins a topic, and each key=value, key>=value or key<=value after it is a requirement.
  orders partitions>=6 replicas=3 min.insync.replicas=2 retention.ms=7d access=read,write
  events:12:3:2             name:partitions[:replicas[:min ISR or cleanup policy]]
";

const CONNECTION: &str = "
Connection: the application's own client properties, from the file in KAFKA_PROPERTIES_FILE or from variables,
which win. A secret or a PEM text also comes from the file that its variable plus _FILE names.
Defaults: KAFKA_BROKERS for the address, port 9092, PLAINTEXT, client id topic-preflight, the system's CAs.
";

const EXIT_CODES: &str = "
Exit codes:
  0 ready            1 the contract does not hold      2 bad settings      3 not available in time
  4 refused          70 a bug in the gate itself       74 output not written whole
  126, 127 CMD could not be run, or was not found      130, 143 SIGINT, SIGTERM
";

pub fn text() -> String {
    let keys = key_names().join(", ");
    let mut text = format!("{VERSION}{USAGE}  Keys: {keys}, and any topic config\n\nSettings:\n");
    for variable in VARIABLES {
        let default =
            if variable.default.is_empty() { String::new() } else { format!(" (default: {})", variable.default) };
        text += &format!("  {}{default}\n      {}\n", variable.name, variable.meaning.replace('`', ""));
    }
    text += CONNECTION;
    for section in Section::ALL {
        let variables: Vec<_> = section.property_names().map(variable_of).collect();
        let rows: Vec<_> = variables.chunks(3).map(|row| row.join(" ")).collect();
        text += &format!("  {:9} {}\n", section.title(), rows.join("\n            "));
    }
    text + EXIT_CODES
}
