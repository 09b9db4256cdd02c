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
    contract.topics.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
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
