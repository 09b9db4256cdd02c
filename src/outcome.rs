//! What a run came to: all that a report may say.

use std::collections::HashMap;
use std::time::Duration;

use crate::cluster::{Cluster, Present, TopicState};
use crate::contract::TopicName;
use crate::exit::Exit;
use crate::finding::{Finding, Strictness};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Prod,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prod => "prod",
        }
    }
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// Nothing when the setting was refused.
    pub mode: Option<Mode>,
    pub strictness: Strictness,
    pub elapsed: Duration,
    pub cluster: Option<Cluster>,
    pub names: Vec<TopicName>,
    /// One for each name, or none at all when the topics were not reached.
    pub states: Vec<TopicState>,
    pub findings: Vec<Finding>,
    /// The signal that ended the run early.
    pub signal: Option<Exit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Ok,
    Warning,
    Failed,
    Unchecked,
}

/// One topic's part of the outcome.
pub struct Verdict<'a> {
    pub name: &'a TopicName,
    pub status: Status,
    pub present: Option<&'a Present>,
    pub findings: Vec<&'a Finding>,
}

impl Outcome {
    pub fn exit(&self) -> Exit {
        self.signal.unwrap_or_else(|| Exit::gravest(self.findings.iter().map(|finding| finding.exit(self.strictness))))
    }

    /// Only after a look at the cluster in which everything held.
    pub fn is_ready(&self) -> bool {
        self.cluster.is_some() && self.exit() == Exit::Ready
    }

    pub fn general_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.topic.is_none())
    }

    pub fn verdicts(&self) -> Vec<Verdict<'_>> {
        let mut by_topic = HashMap::<_, Vec<_>>::new();
        for finding in &self.findings {
            by_topic.entry(finding.topic.as_ref()).or_default().push(finding);
        }
        let verdicts = self.names.iter().enumerate().map(|(at, name)| {
            let (state, findings) = (self.states.get(at), by_topic.remove(&Some(name)).unwrap_or_default());
            let status = match state {
                _ if findings.iter().any(|finding| finding.blocks(self.strictness)) => Status::Failed,
                _ if !findings.is_empty() => Status::Warning,
                Some(_) => Status::Ok,
                None => Status::Unchecked,
            };
            Verdict { name, status, present: state.and_then(TopicState::present), findings }
        });
        verdicts.collect()
    }
}
