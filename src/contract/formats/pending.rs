//! What a manifest leaves open until every file has been read.

use std::collections::HashSet;
use std::mem;

use super::config_maps::ConfigMaps;
use super::document::DocumentError;
use super::{READERS, walker};
use crate::contract::{ContractBuilder, MAX_TOPICS, Requirement, Topic};
use crate::model::{InputErrors, Location};

/// Each text has YAML's limit on aliases to itself, so their number bounds the work.
const MAX_TEXTS_WITH_ALIASES: usize = 32;

/// The checks that need the whole contract.
#[derive(Default)]
pub struct Pending {
    /// The topics in the data of ConfigMaps, each at the location of its text.
    copies: Vec<Topic>,
    /// Whether this builder reads such a text, in which no further copy may stand.
    is_in_copy: bool,
    texts_with_aliases: usize,
    pub(super) config_maps: ConfigMaps,
    /// The first `KafkaUser` that was passed over.
    pub(super) kafka_user: Option<Location>,
    pub(super) patch_files: Vec<PatchFile>,
    pub(super) files_without_topics: HashSet<FileName>,
}

/// A path in a form that can be compared: `./a/b` and `a//b` are the same. It is never opened.
#[derive(Eq, Hash, PartialEq)]
pub(super) struct FileName(Vec<String>);

impl FileName {
    pub fn new(path: &str) -> Self {
        Self(path.split('/').filter(|part| !["", "."].contains(part)).map(str::to_owned).collect())
    }
}

/// A file that a kustomization uses as a patch with no target.
pub(super) struct PatchFile {
    pub path: FileName,
    /// The kustomization's field that names it.
    pub field: &'static str,
    pub location: Location,
}

impl ContractBuilder<'_> {
    /// Reads the manifests in `text`, to compare their topics with the contract once that is complete.
    pub(super) fn add_copies(&mut self, text: &str, location: &Location) -> Result<(), DocumentError> {
        let may_have_aliases = text.contains('&') && text.contains('*');
        if self.pending.is_in_copy || self.pending.copies.len() > MAX_TOPICS {
            return Err(DocumentError::HiddenTopic);
        }
        if may_have_aliases {
            self.pending.texts_with_aliases += 1;
            if self.pending.texts_with_aliases > MAX_TEXTS_WITH_ALIASES {
                return Err(DocumentError::HiddenTopic);
            }
        }
        let mut errors = InputErrors::default();
        let mut builder = ContractBuilder::new(&mut errors);
        builder.pending.is_in_copy = true;
        walker::walk(text, location, READERS, &mut builder);
        let topics = builder.finish().topics;
        if !errors.is_empty() {
            return Err(DocumentError::HiddenTopic);
        }
        self.mentions += topics.len();
        self.pending.copies.extend(topics.into_iter().map(|topic| Topic { location: location.clone(), ..topic }));
        Ok(())
    }

    /// Where the first `KafkaUser` since the last call stands. `None` if there was none.
    pub fn take_kafka_user(&mut self) -> Option<Location> {
        self.pending.kafka_user.take()
    }

    /// Records an error for a copy that says more than the contract, and for a patch that may be a topic's.
    pub(in crate::contract) fn reject_pending(&mut self) {
        let pending = mem::take(&mut self.pending);
        let mut rejected = None;
        for copy in &pending.copies {
            let is_copy = self.topic(&copy.name).is_some_and(|topic| states_all_of(topic, copy));
            if !is_copy && rejected != Some(&copy.location) {
                self.errors.add(&copy.location, format_args!("topic {}: {}", copy.name, DocumentError::HiddenTopic));
                rejected = Some(&copy.location);
            }
        }
        for patch in pending.patch_files {
            if !pending.files_without_topics.contains(&patch.path) {
                self.errors.add(&patch.location, DocumentError::Unbuilt(patch.field));
            }
        }
    }
}

fn states_all_of(topic: &Topic, copy: &Topic) -> bool {
    let is_stated = |one: &Requirement| topic.constraint(&one.key) == Some(&one.constraint);
    copy.requirements.iter().all(is_stated)
}
