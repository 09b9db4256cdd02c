//! A cluster as a contract file that parses, and that the cluster passes while it is healthy.

use std::collections::{HashMap, HashSet};

use crate::contract;
use crate::contract::{Key, MAX_TOPICS, Topic};
use crate::model::{
    Cluster, Config, Configs, Leader, Partition, TopicDescription, TopicName, TopicState, collision_form,
};
use crate::report::{Listing, Topics};
use crate::text::{counted, printable};

/// What `describe` prints.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DescribeFormat {
    #[default]
    Contract,
    Json,
}

pub struct ContractFile {
    pub text: String,
    /// How many topics are only comments, because a contract cannot hold more.
    pub past_limit: usize,
}

pub fn render(cluster: &Cluster, topics: &Topics, listing: Listing) -> ContractFile {
    let mut text = String::new();
    header(&mut text, cluster, topics, listing);
    let mut past_limit = 0;
    let mut stated = HashSet::new();
    for name in &topics.names {
        text.push('\n');
        let Some(description) = topics.states.get(name).and_then(TopicState::present) else {
            comment(&mut text, "", &format!("{name} could not be described"));
            continue;
        };
        if stated.len() == MAX_TOPICS {
            past_limit += 1;
            comment(&mut text, "", &format!("{name} is past a contract's limit"));
        } else if stated.insert(collision_form(name.as_str())) {
            topic(&mut text, name, description, cluster);
        } else {
            comment(&mut text, "", &format!("{name} collides with a name above once `.` is `_`"));
        }
    }
    if topics.names.is_empty() {
        comment(&mut text, "", "There is no topic to describe.");
    }
    ContractFile { text, past_limit }
}

/// Adds a comment line. A broker's text can never end the comment and become a requirement.
fn comment(text: &mut String, indent: &str, line: &str) {
    *text += &format!("{indent}# {}\n", printable(line));
}

fn header(text: &mut String, cluster: &Cluster, topics: &Topics, listing: Listing) {
    let mut led = HashMap::<_, usize>::new();
    let descriptions = topics.names.iter().filter_map(|name| topics.states.get(name)?.present());
    for partition in descriptions.flat_map(|present| &present.partitions) {
        if let Leader::Named(broker) = partition.leader {
            *led.entry(broker).or_default() += 1;
        }
    }
    comment(text, "", &format!("cluster {}", cluster.id.as_deref().unwrap_or("(no id)")));
    comment(
        text,
        "",
        &format!("controller {} (under KRaft this is any broker, not the real controller)", cluster.controller),
    );
    for broker in &cluster.brokers {
        let partitions = counted(led.get(&broker.id).unwrap_or(&0), "partition");
        comment(text, "", &format!("broker {} at {} leads {partitions} of those below", broker.id, broker.address));
    }
    for omission in omissions(listing) {
        comment(text, "", omission);
    }
}

/// A sentence for each kind of topic that the listing leaves out.
pub(super) fn omissions(listing: Listing) -> &'static [&'static str] {
    const NOT_LISTED: &str = "A full listing omits the topics that this principal may not describe.";
    const NOT_MATCHED: &str = "A pattern matches only topics that this principal may describe.";
    match listing {
        Listing::Named => &[],
        Listing::Matching { with_internal: true } => &[NOT_MATCHED],
        Listing::Matching { with_internal: false } => {
            &[NOT_MATCHED, "Kafka's own topics match a pattern only with --internal."]
        }
        Listing::Full => &[NOT_LISTED],
        Listing::WithoutInternal => &[NOT_LISTED, "Names that begin with __ are left out; --internal shows them."],
    }
}

/// Why the overrides could not be read. `None` if they were.
pub(super) fn why_unread(configs: &Configs) -> Option<String> {
    match configs {
        Configs::Read(_) => None,
        Configs::Denied => Some("this principal lacks DescribeConfigs".to_owned()),
        Configs::NotOffered => Some("the broker does not offer them".to_owned()),
        Configs::Failed(error) => Some(error.to_string()),
    }
}

/// The broker that metadata names as the leader. `None` if it names no live one.
pub(super) fn leader(partition: &Partition) -> Option<i32> {
    match partition.leader {
        Leader::Named(broker) | Leader::NotServing(broker, _) => Some(broker),
        Leader::None | Leader::LacksListener | Leader::Simulated => None,
    }
}

fn topic(text: &mut String, name: &TopicName, present: &TopicDescription, cluster: &Cluster) {
    let mut line = format!("\"{name}\" partitions={}", present.partitions.len());
    let mut remarks = Vec::new();
    if present.partitions.iter().any(|partition| cluster.is_catching_up(partition)) {
        remarks.push(
            "replicas are left out: some are catching up, and a reassignment lists old and new together".to_owned(),
        );
    } else if let (least @ 1.., most) = present.replica_counts() {
        line += &format!(" replicas>={least} replicas<={most}");
    }
    if let Configs::Read(overrides) = &present.configs {
        // A throttle belongs to a reassignment, and goes when that ends.
        let mut overrides: Vec<_> = overrides.iter().filter(|one| !one.name.ends_with(".throttled.replicas")).collect();
        overrides.sort_by_key(|config| &config.name);
        for config in overrides {
            match with_override(&line, config) {
                Some(longer) => line = longer,
                None => remarks.push(format!(
                    "a contract cannot state {}={}",
                    config.name,
                    config.value.as_deref().unwrap_or("(hidden)")
                )),
            }
        }
    }
    remarks.extend(why_unread(&present.configs).map(|why| format!("overrides are not shown: {why}")));
    match Topic::parse(&line) {
        Some(topic) => *text += &format!("{topic}\n"),
        None => comment(text, "", &format!("a contract cannot state {line}")),
    }
    let partitions = present.partitions.iter().enumerate().map(|(number, one)| partition(number, one));
    remarks.into_iter().chain(partitions).for_each(|remark| comment(text, "  ", &remark));
}

/// The line with one more requirement, if that reads back as the same config and the topic meets it.
fn with_override(line: &str, config: &Config) -> Option<String> {
    let key = Key::parse(&config.name).ok().filter(|key| matches!(key, Key::Config(name) if *name == config.name))?;
    let requirement = contract::Requirement::exactly(key, config.value.as_deref()?)?;
    let longer = format!("{line} {requirement}");
    let read_back = Topic::parse(&longer)?;
    contract::holds(read_back.requirement(&requirement.key)?, std::slice::from_ref(config))?.then_some(longer)
}

fn partition(number: usize, partition: &Partition) -> String {
    let ids = |ids: &[i32]| ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
    let leader = leader(partition).map_or("none".to_owned(), |broker| broker.to_string());
    format!(
        "partition {number}: leader {leader}, replicas {}, in sync {}",
        ids(&partition.replicas),
        ids(&partition.in_sync)
    )
}

#[test]
fn what_a_contract_cannot_state_becomes_a_comment() {
    use crate::check::tests::{cluster, healthy};
    let overrides = [
        ("min.insync.replicas", "5"),
        ("cleanup.policy", ""),
        ("vendor.note", "x\nevil"),
        ("vendor.words", "a b; c"),
        ("replication.factor", "9"),
        ("leader.replication.throttled.replicas", "*"),
        ("retention.bytes", "-5"),
        ("retention.ms", "1000"),
    ];
    let names = ["a.b", "a_b"].map(|name| TopicName::new(name).unwrap()).to_vec();
    let states = names.iter().map(|name| (name.clone(), healthy(1, &overrides))).collect();
    let text = render(&cluster(), &Topics { names, states, ..Topics::default() }, Listing::Named).text;
    let contract = contract::tests::read(&text, "", contract::Medium::File).unwrap();
    assert_eq!(
        contract::tests::lines(&contract),
        "a.b partitions=1 replicas=3 cleanup.policy=\"\" retention.ms=1000 vendor.words=\"a b; c\""
    );
    assert_eq!(text.matches("cannot state").count(), 4, "{text}");
}

#[test]
fn topics_past_a_contracts_limit_are_counted() {
    use crate::check::tests::{cluster, healthy};
    let names: Vec<_> = (0..MAX_TOPICS + 2).map(|number| TopicName::new(&format!("t{number}")).unwrap()).collect();
    let states = names.iter().map(|name| (name.clone(), healthy(1, &[]))).collect();
    assert_eq!(render(&cluster(), &Topics { names, states, ..Topics::default() }, Listing::Full).past_limit, 2);
}
