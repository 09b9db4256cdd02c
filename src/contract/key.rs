//! The keys of a requirement, and the type of each one's value.

use std::borrow::Cow;
use std::fmt;

use crate::model::{MIN_ISR_NAME, is_name_character};
use crate::text::{cited, did_you_mean, nearest, reject_placeholder};

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Key {
    Partitions,
    Replicas,
    Consumers,
    Copartition,
    Access,
    Optional,
    Config(Cow<'static, str>),
}

pub const MIN_ISR: Key = Key::Config(Cow::Borrowed(MIN_ISR_NAME));

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// A whole number between these, inclusive.
    Whole(i64, i64),
    /// A long in which -1 is unlimited.
    Retention,
    /// Like `Retention`, and -2 stands for the value of the key without `local.`.
    LocalRetention,
    Ratio,
    Flag,
    OneOf(&'static [&'static str]),
    SomeOf(&'static [&'static str]),
    List,
    Label,
    /// Only the broker knows the type.
    Vendor,
}

const COUNT: Kind = Kind::Whole(1, i32::MAX as i64);
const INT: Kind = Kind::Whole(i32::MIN as i64, i32::MAX as i64);
const SIZE: Kind = Kind::Whole(0, i32::MAX as i64);
const LONG: Kind = Kind::Whole(i64::MIN, i64::MAX);
const AMOUNT: Kind = Kind::Whole(0, i64::MAX);
pub(super) const POLICIES: &[&str] = &["compact", "delete"];

const OWN_KEYS: [(&str, Key); 9] = [
    ("partitions", Key::Partitions),
    ("replicas", Key::Replicas),
    ("replication.factor", Key::Replicas),
    ("rf", Key::Replicas),
    ("min.isr", MIN_ISR),
    ("consumers", Key::Consumers),
    ("copartition", Key::Copartition),
    ("access", Key::Access),
    ("optional", Key::Optional),
];

/// Apache Kafka's topic configs from 2.8 to 4.4. Not an allow-list: vendors and releases add keys.
const CONFIGS: [(&str, Kind); 40] = [
    ("cleanup.policy", Kind::SomeOf(POLICIES)),
    ("compression.gzip.level", INT),
    ("compression.lz4.level", INT),
    ("compression.type", Kind::OneOf(&["uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"])),
    ("compression.zstd.level", INT),
    ("delete.retention.ms", AMOUNT),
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
    ("max.decompressed.message.bytes", INT),
    ("max.message.bytes", SIZE),
    ("message.downconversion.enable", Kind::Flag),
    ("message.format.version", Kind::Label),
    ("message.timestamp.after.max.ms", AMOUNT),
    ("message.timestamp.before.max.ms", AMOUNT),
    ("message.timestamp.difference.max.ms", AMOUNT),
    ("message.timestamp.type", Kind::OneOf(&["CreateTime", "LogAppendTime"])),
    ("min.cleanable.dirty.ratio", Kind::Ratio),
    ("min.compaction.lag.ms", AMOUNT),
    ("min.insync.replicas", COUNT),
    ("preallocate", Kind::Flag),
    ("remote.copy.lag.bytes", LONG),
    ("remote.copy.lag.ms", LONG),
    ("remote.log.copy.disable", Kind::Flag),
    ("remote.log.delete.on.disable", Kind::Flag),
    ("remote.storage.enable", Kind::Flag),
    ("retention.bytes", Kind::Retention),
    ("retention.ms", Kind::Retention),
    ("segment.bytes", SIZE),
    ("segment.index.bytes", SIZE),
    ("segment.jitter.ms", AMOUNT),
    ("segment.ms", AMOUNT),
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

impl Key {
    /// One of the contract's own keys or of Apache Kafka's configs, in any letter case.
    pub fn known(text: &str) -> Option<Self> {
        let is_it = |name: &str| name.eq_ignore_ascii_case(text);
        let own = OWN_KEYS.iter().find(|(name, _)| is_it(name)).map(|(_, key)| key.clone());
        own.or_else(|| {
            let (name, _) = CONFIGS.iter().find(|(name, _)| is_it(name))?;
            Some(Self::Config(Cow::Borrowed(name)))
        })
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        if let Some(key) = Self::known(text) {
            return Ok(key);
        }
        reject_placeholder(text).map_err(|error| error.to_string())?;
        let meant = Self::meant_by(text);
        let is_vendor_key = text.contains('.')
            && text.len() <= 249
            && text.chars().all(is_name_character)
            && text.split('.').all(|part| !part.is_empty());
        match meant {
            None if is_vendor_key => Ok(Self::Config(Cow::Owned(text.to_owned()))),
            None => Err(format!(
                "unknown key {}: use partitions, replicas, min.insync.replicas, consumers, \
                 copartition, access, optional, or a topic config such as retention.ms",
                cited(text)
            )),
            Some(_) => Err(format!("unknown key {}{}", cited(text), did_you_mean(meant))),
        }
    }

    fn meant_by(text: &str) -> Option<&'static str> {
        let folded = text.to_ascii_lowercase().replace(['_', '-'], ".");
        let folded = folded.strip_prefix("log.").unwrap_or(&folded);
        if let Some((_, key)) = BROKER_SETTINGS.iter().find(|(name, _)| *name == folded) {
            return Some(key);
        }
        let names = OWN_KEYS.iter().map(|(name, _)| *name).chain(CONFIGS.map(|(name, _)| name));
        nearest(folded, names, (folded.len() / 3).min(2))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Partitions => "partitions",
            Self::Replicas => "replicas",
            Self::Consumers => "consumers",
            Self::Copartition => "copartition",
            Self::Access => "access",
            Self::Optional => "optional",
            Self::Config(name) => name,
        }
    }

    /// The config whose value this one takes on when it is -2.
    pub fn fallback(&self) -> Option<&str> {
        self.name().strip_prefix("local.").filter(|_| self.kind() == Kind::LocalRetention)
    }

    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Partitions | Self::Consumers => COUNT,
            Self::Replicas => Kind::Whole(1, i16::MAX.into()),
            Self::Copartition => Kind::Label,
            Self::Access => Kind::SomeOf(&["read", "write"]),
            Self::Optional => Kind::Flag,
            Self::Config(name) => match CONFIGS.binary_search_by_key(&&**name, |(known, _)| known) {
                Ok(at) => CONFIGS[at].1,
                Err(_) if name.ends_with(".ms") || name.ends_with(".bytes") => LONG,
                Err(_) => Kind::Vendor,
            },
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[test]
fn configs_are_sorted_for_the_search() {
    assert!(CONFIGS.is_sorted_by_key(|(name, _)| name));
}
