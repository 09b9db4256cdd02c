//! The text syntax, from what is typed to what is understood.

use super::*;
use crate::model::InputErrors;

pub fn read(text: &str, defaults: &str, medium: Medium) -> Result<Contract, String> {
    let mut errors = InputErrors::default();
    let mut builder = ContractBuilder::new(&mut errors);
    builder.add_defaults(defaults, &Location::new("defaults"));
    builder.add(text, &Location::new("text"), medium);
    let contract = builder.finish();
    let errors: Vec<_> = errors.into_vec().iter().map(ToString::to_string).collect();
    if errors.is_empty() { Ok(contract) } else { Err(errors.join("\n")) }
}

pub fn contract(text: &str) -> Contract {
    read(text, "", Medium::Variable).unwrap()
}

pub fn lines(contract: &Contract) -> String {
    contract.lines().join("; ")
}

#[test]
fn each_form_is_understood() {
    for (text, understood) in [
        ("a, b;c\nd", "a; b; c; d"),
        ("a:6:3:2", "a partitions=6 replicas=3 min.insync.replicas=2"),
        ("a:1:1:compact,delete,b", "a partitions=1 replicas=1 cleanup.policy=compact,delete; b"),
        ("a rf=3 replication.factor>=2 min.isr=2, b", "a replicas=3 min.insync.replicas=2; b"),
        ("a partitions>=3\n  partitions<=6", "a partitions>=3 partitions<=6"),
        ("a retention.ms=7d segment.bytes=512KiB", "a retention.ms=604800000 segment.bytes=524288"),
        ("a retention.ms>=7d retention.ms=-1", "a retention.ms=-1"),
        ("a cleanup.policy=[delete, compact]", "a cleanup.policy=compact,delete"),
        ("a access=write access=read preallocate=TRUE", "a access=read,write preallocate=true"),
        ("a vendor.note=[!x]", "a vendor.note=\"!x\""),
        ("a vendor.note='two words'", "a vendor.note=\"two words\""),
        ("'123' \"compact\" \"partitions\":2", "\"123\"; \"compact\"; \"partitions\" partitions=2"),
        ("a retention.ms=8.64e+07 max.message.bytes=1.048576e+06", "a max.message.bytes=1048576 retention.ms=86400000"),
        (
            "\"a:1:1,\r\nb:2:1:compact,\r\n\"",
            "a partitions=1 replicas=1; b partitions=2 replicas=1 cleanup.policy=compact",
        ),
    ] {
        assert_eq!(lines(&contract(text)), understood, "{text}");
    }
}

#[test]
fn any_mention_of_a_key_replaces_its_default() {
    let contract = read("a; b rf>=1; c:1:1; d min.isr<=1", "replicas=3 min.isr=2", Medium::Variable).unwrap();
    assert_eq!(
        lines(&contract),
        "a replicas=3 min.insync.replicas=2; b replicas>=1 min.insync.replicas=2; \
         c partitions=1 replicas=1 min.insync.replicas=1; d replicas=3 min.insync.replicas<=1"
    );
}

#[test]
fn a_file_has_comments_and_line_numbers() {
    assert_eq!(lines(&read("a # b\n# c\n  partitions=2#d", "", Medium::File).unwrap()), "a partitions=2");
    assert!(read("a\r\n\r\nb partitions=x", "", Medium::File).unwrap_err().starts_with("text:3: topic b: partitions"));
}

#[test]
fn groups_ids_and_patterns_are_understood() {
    for (text, understood) in [
        ("a group=x group.id=y,z transactional.id='t 1'", "a group.id=x,y,z transactional.id=\"t 1\""),
        ("a access=create,read, group, create, group.id", "a access=create,read; group; create; group.id"),
        (r"/a\.(b|c){1,2} ;#/ rf=3, d; /x\/y/", r"d; /a\.(b|c){1,2} ;#/ replicas=3; /x\/y/"),
        ("/a.*/ copartition=j\n/a.*/ rf=3", "/a.*/ replicas=3 copartition=j"),
    ] {
        assert_eq!(lines(&contract(text)), understood, "{text}");
    }
    for (text, error) in [
        ("/a", "`/` is not closed"),
        ("/a)|(b/", "is not a valid pattern"),
        ("/topics/orders.txt", "belongs in PREFLIGHT_TOPICS_FILE"),
        ("/a/ partitions=0", "topic /a/: partitions"),
        ("/(a{99}){99}/", "is not a valid pattern"),
        ("a group.id=''", "has no value"),
    ] {
        assert!(read(text, "", Medium::Variable).unwrap_err().contains(error), "{text}");
    }
}

#[test]
fn a_pattern_matches_whole_names_and_no_internal_one() {
    let contract = contract("/a|b.*|__.*/");
    let matches = |name| contract.patterns[0].pattern.matches(&TopicName::new(name).unwrap());
    assert_eq!(
        ["a", "ax", "xa", "bx", "__x", "__consumer_offsets"].map(matches),
        [true, false, false, true, true, false]
    );
}

#[test]
fn only_a_topics_own_group_implies_access() {
    use crate::model::Operation::{Read, Write};
    let text = "a; b group=g; c access=read; d access=read transactional.id=t";
    let contract = read(text, "group.id=all", Medium::Variable).unwrap();
    let access: Vec<_> = contract.topics.iter().map(|topic| (topic.access(), topic.is_only_read())).collect();
    assert_eq!(access, [(vec![], false), (vec![Read], false), (vec![Read], true), (vec![Read, Write], false)]);
    assert_eq!(contract.coordinator_keys().keys().map(|key| &*key.id).collect::<Vec<_>>(), ["all", "g", "t"]);
}
