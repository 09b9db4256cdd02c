//! The configs that a broker shows for a topic or for itself.

use std::fmt;

use super::BrokerError;

pub const MIN_ISR_NAME: &str = "min.insync.replicas";

#[derive(Clone, Debug)]
pub enum Configs {
    NotOffered,
    Denied,
    Failed(BrokerError),
    Read(Vec<Config>),
}

impl Configs {
    /// Drops every config that is not set on the topic itself.
    pub fn keep_overrides(&mut self) {
        if let Self::Read(configs) = self {
            configs.retain(|config| config.source == ConfigSource::Topic);
            configs.shrink_to_fit();
        }
    }

    pub fn get(&self, name: &str) -> Option<&Config> {
        match self {
            Self::Read(configs) => configs.iter().find(|config| config.name == name),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    pub name: String,
    /// `None` when the broker hides it.
    pub value: Option<String>,
    pub source: ConfigSource,
    pub value_type: ValueType,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConfigSource {
    Topic,
    Inherited,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueType {
    Boolean,
    Whole,
    Double,
    List,
    Other,
}

impl fmt::Display for ConfigSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Topic => "set on the topic",
            Self::Inherited => "inherited from the broker",
        })
    }
}
