//! What a finding or a request is about.

use std::borrow::Cow;

use super::TopicName;

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Resource {
    /// The cluster as a whole, or the way to it.
    Cluster,
    Broker(i32),
    Topic(TopicName),
}

impl Resource {
    /// Its name or id. `None` for the cluster.
    pub fn name(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Cluster => None,
            Self::Broker(id) => Some(id.to_string().into()),
            Self::Topic(name) => Some(name.as_str().into()),
        }
    }

    /// The kind of resource, as the JSON report names it.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Cluster => "cluster",
            Self::Broker(_) => "broker",
            Self::Topic(_) => "topic",
        }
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
