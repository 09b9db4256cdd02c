//! The commands and flags, as clap knows them. Each setting's flag is made from its row in the table of variables.

use std::ffi::{OsStr, OsString};

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, ArgAction, Command, ValueHint, value_parser};

use crate::cli::commands::probe::ROUTES;
use crate::config::{CLIENT_VARIABLES, Declared, Group, Takes, VARIABLES};

pub const PROGRAM: &str = env!("CARGO_PKG_NAME");
/// The id of a command's own words, whatever they are.
pub const WORDS: &str = "words";

const FOR_A_CHECK: &[Group] = &[Group::Contract, Group::Connection, Group::Verdict, Group::Waiting, Group::Output];
const WITHOUT_CONTRACT: &[Group] = &[Group::Connection, Group::Waiting, Group::Output];

pub fn settings() -> impl Iterator<Item = &'static Declared> {
    CLIENT_VARIABLES.iter().chain(VARIABLES)
}

/// The name of a setting's flag, without its dashes.
pub fn long_name(setting: &Declared) -> String {
    match setting.name {
        // These two are named as in Kafka's own tools.
        "KAFKA_BOOTSTRAP_SERVERS" => "bootstrap-server".to_owned(),
        "KAFKA_PROPERTIES_FILE" => "command-config".to_owned(),
        name => name.trim_start_matches("PREFLIGHT_").replace('_', "-").to_ascii_lowercase(),
    }
}

fn short_name(setting: &Declared) -> Option<char> {
    match setting.name {
        "KAFKA_BOOTSTRAP_SERVERS" => Some('b'),
        "PREFLIGHT_TOPICS_FILE" => Some('f'),
        "PREFLIGHT_OUTPUT" => Some('o'),
        _ => None,
    }
}

/// The whole command line. A subcommand's flags are built only if it is the one that is run.
pub fn command() -> Command {
    let check = Command::new("check").about("Wait for the cluster, check the contract, and exit. This is the default");
    let watch = Command::new("watch").about("Check, then keep checking and serve probes and metrics, as a sidecar");
    let probe = Command::new("probe").about("Ask the watch on this host, for a health check");
    let validate = Command::new("validate").about("Read every setting and file, and print the contract; no network");
    let describe = Command::new("describe").about("Print the cluster's topics as a contract file, or as JSON");
    let audit = Command::new("audit").about("Show which partitioner placed each topic's keys; only reads");
    let smoke = Command::new("smoke").about("Write and read a record on each broker, in a scratch topic (dev mode)");
    let delete = Command::new("delete").about("Delete exactly these topics (dev mode)");
    let completions = Command::new("completions").about("Print a completion script for bash, zsh or fish");
    let root = Command::new(PROGRAM).version(env!("CARGO_PKG_VERSION")).max_term_width(100).subcommands([
        check.defer(define_check),
        watch.defer(define_watch),
        probe.defer(define_probe),
        validate.defer(define_check),
        describe.defer(define_describe),
        audit.defer(define_audit),
        smoke.defer(define_smoke),
        delete.defer(define_delete),
        completions.defer(define_completions),
    ]);
    with_flags(root, |setting| {
        short_name(setting).is_some()
            || ["KAFKA_PROPERTIES_FILE", "PREFLIGHT_MODE", "PREFLIGHT_TIMEOUT"].contains(&setting.name)
    })
}

/// A command line that holds this one flag.
pub fn only_flag(setting: &Declared) -> Command {
    Command::new(PROGRAM).no_binary_name(true).arg(flag(setting))
}

fn define_check(command: Command) -> Command {
    let contract = words("CONTRACT", "Contract text, in place of PREFLIGHT_TOPICS");
    with_flags(command.arg(contract), |setting| FOR_A_CHECK.contains(&setting.group))
}

fn define_watch(command: Command) -> Command {
    with_flags(command, |_| true)
}

fn define_probe(command: Command) -> Command {
    let route = words("ROUTE", "startup (the default), ready or live").value_parser(AnyWord(&ROUTES));
    let command = command.arg(route.action(ArgAction::Set));
    with_flags(command, |setting| ["PREFLIGHT_LISTEN", "PREFLIGHT_REQUEST_TIMEOUT"].contains(&setting.name))
}

fn define_describe(command: Command) -> Command {
    let topics = words("TOPIC", "Names or /patterns/. With none, every topic");
    let internal =
        Arg::new("internal").long("internal").action(ArgAction::Count).help("Also list names that begin with __");
    let format = Arg::new("format").long("format").value_name("FORMAT").value_parser(["contract", "json"]);
    let format = format.help("What to print, whatever --output is; contract by default");
    with_flags(command.args([topics, internal, format]), |setting| {
        WITHOUT_CONTRACT.contains(&setting.group) && setting.name != "PREFLIGHT_JUNIT_FILE"
    })
}

fn define_audit(command: Command) -> Command {
    let topics = words("TOPIC", "Names or /patterns/. With none, the contract's topics");
    with_flags(command.arg(topics), |setting| {
        setting.group == Group::Contract
            || WITHOUT_CONTRACT.contains(&setting.group)
            || setting.name == "PREFLIGHT_SAMPLE"
    })
}

fn define_smoke(command: Command) -> Command {
    with_flags(command, |setting| WITHOUT_CONTRACT.contains(&setting.group) || setting.name == "PREFLIGHT_MODE")
}

fn define_delete(command: Command) -> Command {
    define_smoke(command.arg(words("TOPIC", "The exact name of each topic")))
}

fn define_completions(command: Command) -> Command {
    command.arg(Arg::new(WORDS).value_name("SHELL").required(true).value_parser(["bash", "zsh", "fish"]))
}

fn words(value_name: &'static str, help: &'static str) -> Arg {
    let words = Arg::new(WORDS).value_name(value_name).help(help).action(ArgAction::Append);
    // With a value hint or with `num_args(1..)`, zsh would complete no flag beside these words.
    words.value_parser(value_parser!(OsString)).hide_possible_values(true)
}

/// Adds every setting's flag. The help lists those that `is_listed` picks.
///
/// They are not clap's global flags: with those, `-f a check -f b` would silently lose `a`.
fn with_flags(command: Command, is_listed: impl Fn(&Declared) -> bool) -> Command {
    command.args(settings().map(|setting| flag(setting).hide(!is_listed(setting))))
}

fn flag(setting: &Declared) -> Arg {
    let default = if setting.default.is_empty() { String::new() } else { format!(", default {}", setting.default) };
    let flag = Arg::new(setting.name)
        .long(long_name(setting))
        .short(short_name(setting))
        .help(format!("{} [{}{default}]", setting.meaning.replace('`', ""), setting.name))
        .help_heading(format!("{:?}", setting.group))
        .action(ArgAction::Append)
        .value_parser(value_parser!(OsString))
        .hide_possible_values(true);
    match setting.takes {
        Takes::One(name) | Takes::List(name) => flag.value_name(name).value_hint(ValueHint::Other),
        Takes::Path => flag.value_name("FILE").value_hint(ValueHint::FilePath),
        Takes::Paths => flag.value_name("PATHS").value_hint(ValueHint::AnyPath),
        Takes::Word(words) => flag.value_name("WORD").value_parser(AnyWord(words)),
        Takes::Switch => flag.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true"),
    }
}

/// Offers its words for completion, and accepts any. The setting's own parser then judges a flag as it does a variable.
#[derive(Clone)]
struct AnyWord(&'static [&'static str]);

impl TypedValueParser for AnyWord {
    type Value = OsString;

    fn parse_ref(&self, _: &Command, _: Option<&Arg>, value: &OsStr) -> Result<OsString, clap::Error> {
        Ok(value.to_owned())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}

#[test]
fn clap_accepts_the_definition() {
    command().debug_assert();
}
