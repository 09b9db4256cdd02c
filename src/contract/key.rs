//! The keys of a requirement, and the type of each one's value.

use std::borrow::Cow;
use std::fmt;

use crate::model::{MIN_ISR_NAME, is_name_character};
use crate::text::{PlaceholderError, cited, did_you_mean, nearest, reject_placeholder};

const MAX_VENDOR_KEY_LENGTH: usize = 249;

/// What a requirement is about. Every variant but `Config` has a row in `OWN_KEYS`.
///
/// A topic's requirements are sorted and printed in this order.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Key {
    Partitions,
    Replicas,
    Consumers,
    Copartition,
    Access,
    GroupId,
    TransactionalId,
    Partitioner,
    Optional,
    /// A topic config, Apache Kafka's or a vendor's.
    Config(Cow<'static, str>),
}

pub const MIN_ISR: Key = Key::Config(Cow::Borrowed(MIN_ISR_NAME));

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum KeyError {
    #[error(transparent)]
    Placeholder(#[from] PlaceholderError),
    #[error("unknown key {}: use {}, or a topic config such as retention.ms", cited(.0), suggested_keys())]
    Unknown(String),
    #[error("unknown key {}{}", cited(.text), did_you_mean(Some(.suggestion)))]
    Misspelled { text: String, suggestion: &'static str },
    #[error("{} is not a topic config; check its indentation", cited(.0))]
    NotAConfig(String),
}

/// The type of a key's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// An integer from `min` to `max`, inclusive.
    Int { min: i64, max: i64 },
    /// A time or a size from `min` to `max`, inclusive. Where a broker shows a negative one, it is unlimited.
    Amount { min: i64, max: i64 },
    /// A long in which -1 is unlimited.
    Retention,
    /// Like `Retention`, and -2 stands for the value of the key without `local.`.
    LocalRetention,
    /// A number from 0 to 1.
    Ratio,
    /// `true` or `false`.
    Flag,
    /// One of these words.
    OneOf(&'static [&'static str]),
    /// A list of some of these words.
    SomeOf(&'static [&'static str]),
    /// A list of any items.
    List,
    /// A list of one or more names that an application chose.
    Ids,
    /// The name of a partitioner or of its client, or `any`.
    Partitioner,
    /// A word made of the characters that a topic name may have.
    Label,
    /// A vendor's config, whose type only the broker knows.
    Vendor,
}

impl Kind {
    /// Whether the value is a number, or may be one.
    pub fn is_numeric(self) -> bool {
        matches!(
            self,
            Self::Int { .. }
                | Self::Amount { .. }
                | Self::Retention
                | Self::LocalRetention
                | Self::Ratio
                | Self::Vendor
        )
    }

    /// Whether the value is a list that a broker lets be empty.
    pub fn may_be_empty(self) -> bool {
        matches!(self, Self::List | Self::SomeOf(POLICIES))
    }
}

const COUNT: Kind = Kind::Int { min: 1, max: i32::MAX as i64 };
const REPLICA_COUNT: Kind = Kind::Int { min: 1, max: i16::MAX as i64 };
const INT: Kind = Kind::Int { min: i32::MIN as i64, max: i32::MAX as i64 };
const SIZE: Kind = Kind::Amount { min: 0, max: i32::MAX as i64 };
const LONG: Kind = Kind::Amount { min: i64::MIN, max: i64::MAX };
const AMOUNT: Kind = Kind::Amount { min: 0, max: i64::MAX };
const AMOUNT_OR_UNLIMITED: Kind = Kind::Amount { min: -1, max: i64::MAX };
pub(super) const POLICIES: &[&str] = &["compact", "delete"];

/// A key that the contract defines, or has a name of its own for.
struct OwnKey {
    key: Key,
    name: &'static str,
    aliases: &'static [&'static str],
    kind: Kind,
}

impl OwnKey {
    fn spellings(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}

/// In the order in which messages list them.
static OWN_KEYS: &[OwnKey] = &[
    OwnKey { key: Key::Partitions, name: "partitions", aliases: &[], kind: COUNT },
    OwnKey { key: Key::Replicas, name: "replicas", aliases: &["replication.factor", "rf"], kind: REPLICA_COUNT },
    OwnKey { key: MIN_ISR, name: MIN_ISR_NAME, aliases: &["min.isr"], kind: COUNT },
    OwnKey { key: Key::Consumers, name: "consumers", aliases: &[], kind: COUNT },
    OwnKey { key: Key::Copartition, name: "copartition", aliases: &[], kind: Kind::Label },
    OwnKey { key: Key::Access, name: "access", aliases: &[], kind: Kind::SomeOf(&["read", "write", "create"]) },
    OwnKey { key: Key::GroupId, name: "group.id", aliases: &["group"], kind: Kind::Ids },
    OwnKey { key: Key::TransactionalId, name: "transactional.id", aliases: &[], kind: Kind::Ids },
    OwnKey { key: Key::Partitioner, name: "partitioner", aliases: &[], kind: Kind::Partitioner },
    OwnKey { key: Key::Optional, name: "optional", aliases: &[], kind: Kind::Flag },
];

/// Apache Kafka's other topic configs from 2.8 to 4.4, sorted. Not an allow-list: vendors and releases add keys.
const CONFIGS: &[(&str, Kind)] = &[
    ("cleanup.policy", Kind::SomeOf(POLICIES)),
    ("compression.gzip.level", INT),
    ("compression.lz4.level", INT),
    ("compression.type", Kind::OneOf(&["uncompressed", "zstd", "lz4", "snappy", "gzip", "producer", "none"])),
    ("compression.zstd.level", INT),
    ("delete.retention.ms", AMOUNT_OR_UNLIMITED),
    ("errors.deadletterqueue.group.enable", Kind::Flag),
    ("file.delete.delay.ms", AMOUNT),
    ("flush.messages", AMOUNT),
    ("flush.ms", AMOUNT),
    ("follower.replication.throttled.replicas", Kind::List),
    ("index.interval.bytes", SIZE),
    ("leader.replication.throttled.replicas", Kind::List),
    ("local.retention.bytes", Kind::LocalRetention),
    ("local.retention.ms", Kind::LocalRetention),
    ("max.compaction.lag.ms", AMOUNT),
    ("max.decompressed.message.bytes", Kind::Amount { min: i32::MIN as i64, max: i32::MAX as i64 }),
    ("max.message.bytes", SIZE),
    ("message.downconversion.enable", Kind::Flag),
    ("message.format.version", Kind::Label),
    ("message.timestamp.after.max.ms", AMOUNT),
    ("message.timestamp.before.max.ms", AMOUNT),
    ("message.timestamp.difference.max.ms", AMOUNT),
    ("message.timestamp.type", Kind::OneOf(&["CreateTime", "LogAppendTime"])),
    ("min.cleanable.dirty.ratio", Kind::Ratio),
    ("min.compaction.lag.ms", AMOUNT),
    ("preallocate", Kind::Flag),
    ("remote.copy.lag.bytes", LONG),
    ("remote.copy.lag.ms", LONG),
    ("remote.log.copy.disable", Kind::Flag),
    ("remote.log.delete.on.disable", Kind::Flag),
    ("remote.storage.enable", Kind::Flag),
    ("retention.bytes", Kind::Retention),
    ("retention.ms", Kind::Retention),
    ("segment.bytes", AMOUNT),
    ("segment.index.bytes", SIZE),
    ("segment.jitter.ms", AMOUNT),
    ("segment.ms", AMOUNT_OR_UNLIMITED),
    ("unclean.leader.election.enable", Kind::Flag),
];

/// Broker settings that people reach for, and the key that a topic has for each.
const BROKER_SETTINGS: [(&str, &str); 6] = [
    ("num.partitions", "partitions"),
    ("default.replication.factor", "replicas"),
    ("message.max.bytes", "max.message.bytes"),
    ("retention.hours", "retention.ms"),
    ("retention.minutes", "retention.ms"),
    ("retention.days", "retention.ms"),
];

/// The names of the keys that are not topic configs.
pub fn key_names() -> Vec<&'static str> {
    OWN_KEYS.iter().filter(|row| !matches!(row.key, Key::Config(_))).map(|row| row.name).collect()
}

/// The list that the "unknown key" message offers.
fn suggested_keys() -> String {
    let names: Vec<_> = OWN_KEYS.iter().map(|row| row.name).collect();
    names.join(", ")
}

impl Key {
    /// Whether a topic of this name needs quotes. Only the keys of the first release are reserved in that way,
    /// since a stored contract may have a topic that is named like a later one.
    pub(super) fn is_reserved(&self) -> bool {
        !matches!(self, Self::GroupId | Self::TransactionalId | Self::Partitioner)
    }

    /// Whether it lists needs, so that two mentions of it add up.
    pub(super) fn adds_up(&self) -> bool {
        matches!(self, Self::Access | Self::GroupId | Self::TransactionalId)
    }

    /// Whether Apache Kafka's own tools take this value for this config.
    pub fn is_apache_value(&self, value: &str) -> bool {
        match self.name() {
            "compression.type" => value != "none",
            "delete.retention.ms" | "segment.ms" => !value.starts_with('-'),
            "segment.bytes" => value.parse::<i32>().is_ok(),
            name => matches!(Self::known(name), Some(Self::Config(_))),
        }
    }

    /// Looks `text` up, in any letter case, among the contract's own keys and Apache Kafka's configs.
    pub fn known(text: &str) -> Option<Self> {
        let matches = |name: &str| name.eq_ignore_ascii_case(text);
        if let Some(row) = OWN_KEYS.iter().find(|row| row.spellings().any(matches)) {
            return Some(row.key.clone());
        }
        let (name, _) = CONFIGS.iter().find(|(name, _)| matches(name))?;
        Some(Self::Config(Cow::Borrowed(name)))
    }

    /// Parses a known key or a vendor's config. A near miss of a known key is an error.
    pub fn parse(text: &str) -> Result<Self, KeyError> {
        if let Some(key) = Self::known(text) {
            return Ok(key);
        }
        reject_placeholder(text)?;
        if let Some(suggestion) = suggest(text) {
            return Err(KeyError::Misspelled { text: text.to_owned(), suggestion });
        }
        if !is_vendor_key(text) {
            return Err(KeyError::Unknown(text.to_owned()));
        }
        Ok(Self::Config(Cow::Owned(text.to_owned())))
    }

    /// Like `parse`, where only a topic config may stand.
    pub(super) fn parse_config(text: &str) -> Result<Self, KeyError> {
        match Self::parse(text)? {
            key @ Self::Config(_) => Ok(key),
            _ => Err(KeyError::NotAConfig(text.to_owned())),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Config(name) => name,
            _ => self.row().expect("every key but a config has a row in OWN_KEYS").name,
        }
    }

    /// The config whose value this one takes on when it is -2. `None` if -2 has no such meaning.
    pub fn fallback(&self) -> Option<&str> {
        if self.kind() == Kind::LocalRetention { self.name().strip_prefix("local.") } else { None }
    }

    pub(super) fn kind(&self) -> Kind {
        match self.row() {
            Some(row) => row.kind,
            None => config_kind(self.name()),
        }
    }

    fn row(&self) -> Option<&'static OwnKey> {
        OWN_KEYS.iter().find(|row| row.key == *self)
    }
}

fn config_kind(name: &str) -> Kind {
    match CONFIGS.binary_search_by_key(&name, |(known, _)| known) {
        Ok(index) => CONFIGS[index].1,
        Err(_) if name.ends_with(".ms") || name.ends_with(".bytes") => LONG,
        Err(_) => Kind::Vendor,
    }
}

/// Whether `text` has the form of a config's name: two or more words joined by dots.
fn is_vendor_key(text: &str) -> bool {
    text.contains('.')
        && text.len() <= MAX_VENDOR_KEY_LENGTH
        && text.chars().all(is_name_character)
        && text.split('.').all(|part| !part.is_empty())
}

/// The known key that `text` was probably meant to be.
fn suggest(text: &str) -> Option<&'static str> {
    let folded = text.to_ascii_lowercase().replace(['_', '-'], ".");
    let folded = folded.strip_prefix("log.").unwrap_or(&folded);
    if let Some((_, key)) = BROKER_SETTINGS.iter().find(|(name, _)| *name == folded) {
        return Some(key);
    }
    // A stored contract may hold a vendor's key that is close to the key of a later release.
    let own_rows = OWN_KEYS.iter().filter(|row| row.key.is_reserved() || !is_vendor_key(text));
    let own_names = own_rows.flat_map(OwnKey::spellings);
    let config_names = CONFIGS.iter().map(|(name, _)| *name);
    let max_edits = (folded.len() / 3).min(2);
    nearest(folded, own_names.chain(config_names), max_edits)
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn configs_are_sorted_for_the_search() {
        assert!(CONFIGS.is_sorted_by_key(|(name, _)| name));
    }

    #[test]
    fn a_value_that_only_another_broker_takes_is_not_apaches() {
        for (name, apache, other) in [
            ("compression.type", "uncompressed", "none"),
            ("delete.retention.ms", "0", "-1"),
            ("segment.ms", "1", "-1"),
            ("segment.bytes", "2147483647", "2147483648"),
        ] {
            let key = Key::parse(name).unwrap();
            assert!(key.is_apache_value(apache) && !key.is_apache_value(other), "{name}");
        }
        assert!(MIN_ISR.is_apache_value("2"));
        assert!(!Key::parse("vendor.lag.ms").unwrap().is_apache_value("2"));
    }

    #[test]
    fn every_spelling_in_the_table_gives_its_key() {
        for row in OWN_KEYS {
            for spelling in row.spellings() {
                let key = Key::parse(&spelling.to_uppercase()).unwrap();
                assert_eq!(key, row.key);
                assert_eq!(key.name(), row.name);
            }
        }
    }

    #[test]
    fn the_keys_are_listed_for_the_help_and_for_an_unknown_key() {
        assert_eq!(
            key_names(),
            [
                "partitions",
                "replicas",
                "consumers",
                "copartition",
                "access",
                "group.id",
                "transactional.id",
                "partitioner",
                "optional"
            ]
        );
        assert_eq!(
            Key::parse("colour").unwrap_err().to_string(),
            "unknown key `colour`: use partitions, replicas, min.insync.replicas, consumers, copartition, access, \
             group.id, transactional.id, partitioner, optional, or a topic config such as retention.ms"
        );
    }
}
