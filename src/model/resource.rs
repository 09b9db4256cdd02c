//! What a finding or a request is about.

use std::borrow::Cow;
use std::sync::Arc;

use super::TopicName;

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Resource {
    /// The cluster as a whole, or the way to it.
    Cluster,
    Broker(i32),
    Topic(TopicName),
    /// The topics that match a pattern, which is held with its slashes.
    Pattern(Arc<str>),
    Group(Arc<str>),
    TransactionalId(Arc<str>),
}

impl Resource {
    /// Its name or id. `None` for the cluster.
    pub fn name(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Cluster => None,
            Self::Broker(id) => Some(id.to_string().into()),
            Self::Topic(name) => Some(name.as_str().into()),
            Self::Pattern(name) | Self::Group(name) | Self::TransactionalId(name) => Some(Cow::Borrowed(name)),
        }
    }

    /// Its name in a report, where a bare name is a topic's. `None` for the cluster.
    pub fn label(&self) -> Option<Cow<'_, str>> {
        let name = self.name()?;
        Some(if self.type_name() == "topic" { name } else { format!("{} {name}", self.type_name()).into() })
    }

    /// The kind of resource, as the JSON report names it.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Cluster => "cluster",
            Self::Broker(_) => "broker",
            Self::Topic(_) | Self::Pattern(_) => "topic",
            Self::Group(_) => "group",
            Self::TransactionalId(_) => "transactional-id",
        }
    }

    pub fn broker(&self) -> Option<i32> {
        if let Self::Broker(id) = self { Some(*id) } else { None }
    }

    pub fn topic(&self) -> Option<&TopicName> {
        if let Self::Topic(name) = self { Some(name) } else { None }
    }
}

impl From<&TopicName> for Resource {
    fn from(name: &TopicName) -> Self {
        Self::Topic(name.clone())
    }
}
