//! The help: a short first page, and a page for each command.

use std::ffi::OsString;

use super::definition::{self, PROGRAM};
use crate::config::client::{Section, variable_of};
use crate::contract::key_names;

const FIRST_PAGE: &str = "\
{name} {version}: waits for Apache Kafka, and checks an application's topics.

Examples:
  topic-preflight -b kafka:9092 check orders:6:3 'payments partitions>=12'
  topic-preflight -b kafka:9092 -f topics.txt --mode dev       # create and repair the topics
  topic-preflight -b kafka:9092 describe > topics.txt          # adopt a cluster's topics
  KAFKA_BOOTSTRAP_SERVERS=kafka:9092 PREFLIGHT_TOPICS=orders topic-preflight -- java -jar app.jar

Commands:
{subcommands}

Common flags, each with the variable that it wins over:
{options}

`topic-preflight COMMAND --help` has that command's flags. The page of `check` also has the
contract's syntax, and the variables for TLS and logins.

{after-help}";

const COMMAND_PAGE: &str = "{about}\n\nUsage: {usage}\n\n{before-help}{all-args}{after-help}";

const CONTRACT: &str = "\
Contract text: a name begins a topic, and each key=value, key>=value or key<=value after it is a
requirement. In a shell, quote >= and <=.
  orders partitions>=6 replicas=3 min.insync.replicas=2 retention.ms=7d access=read,write
  events:12:3:2             name:partitions[:replicas[:min ISR or cleanup policy]]
";

const CLIENT_PROPERTIES: &str = "\
Client properties: the application's own, from --command-config or from these variables, which win.
A secret or a PEM text also comes from the file that its variable plus _FILE names, never a flag.
Defaults: KAFKA_BROKERS for the address, port 9092, PLAINTEXT, and the system's CAs.
";

const EXIT_CODES: &str = "\
Exit codes:
  0 ready            1 the contract does not hold      2 bad settings      3 not available in time
  4 refused          70 a bug in the gate itself       74 output not written whole
  126, 127 CMD could not be run, or was not found      130, 143 SIGINT, SIGTERM";

/// Help wins over anything else on the line, also over a mistake.
pub fn is_asked_for(words: &[OsString]) -> bool {
    words.first().is_some_and(|word| word == "help") || words.iter().any(|word| word == "--help" || word == "-h")
}

/// The page of the first command among `words`, or else the first page.
pub fn text(words: &[OsString]) -> String {
    let mut root = definition::command();
    root.build();
    let named = words.iter().filter(|word| *word != "help").find_map(|word| root.find_subcommand(word));
    let Some(command) = named.cloned() else {
        let page = FIRST_PAGE.replace("{after-help}", EXIT_CODES);
        return root.help_template(page).render_help().to_string();
    };
    let name = command.get_name().to_owned();
    let examples: Vec<_> = examples(&name).iter().map(|words| format!("  {PROGRAM} {words}")).collect();
    let mut command = command.help_template(COMMAND_PAGE).before_help(format!("Examples:\n{}", examples.join("\n")));
    if name == "check" {
        command = command.override_usage(format!("{PROGRAM} check [OPTIONS] [CONTRACT]... [-- CMD [ARGS]...]"));
        command = command.after_help([contract(), client_properties(), EXIT_CODES.to_owned()].join("\n"));
    } else if name == "validate" {
        command = command.after_help(contract());
    }
    command.next_line_help(true).render_help().to_string()
}

fn examples(command: &str) -> &'static [&'static str] {
    match command {
        "check" => &[
            "check -b kafka:9092 orders:6:3 'payments partitions>=12'",
            "check -b kafka:9093 --command-config client.properties -f manifests/",
            "check -- java -jar app.jar",
        ],
        "watch" => &["watch -b kafka:9092 -f /etc/topics", "watch --enforce=false --log-format json"],
        "probe" => &["probe ready"],
        "validate" => &["validate -f manifests/", "validate 'orders retention.ms=7d'"],
        "describe" => &["describe -b kafka:9092 > topics.txt", "describe -b kafka:9092 --format json '/shop\\..*/'"],
        "audit" => &["audit -b kafka:9092 orders"],
        "smoke" => &["smoke -b localhost:9092 --mode dev"],
        "delete" => &["delete -b localhost:9092 --mode dev orders"],
        _ => &["completions bash > ~/.local/share/bash-completion/completions/topic-preflight"],
    }
}

fn contract() -> String {
    format!("{CONTRACT}Keys: {}, and any topic config\n", key_names().join(", "))
}

fn client_properties() -> String {
    let mut text = CLIENT_PROPERTIES.to_owned();
    for section in Section::ALL {
        let variables: Vec<_> = section.property_names().map(variable_of).collect();
        let rows: Vec<_> = variables.chunks(2).map(|row| row.join(" ")).collect();
        text += &format!("  {:9} {}\n", section.title(), rows.join("\n            "));
    }
    text
}
