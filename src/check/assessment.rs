//! An observation together with its findings.

use super::Finding;
use crate::model::{ClientError, Cluster, Observation};

#[derive(Clone, Debug, Default)]
pub struct Assessment {
    /// What was seen. `None` when a request went unanswered.
    pub observation: Option<Observation>,
    pub findings: Vec<Finding>,
    /// In a dry run: the findings that its changes would fix. They do not count against it.
    pub fixable: Vec<Finding>,
}

impl Assessment {
    pub fn new(observation: Observation, findings: Vec<Finding>) -> Self {
        Self { observation: Some(observation), findings, fixable: Vec::new() }
    }

    pub fn unanswered(errors: Vec<ClientError>) -> Self {
        Self { findings: errors.into_iter().map(Finding::from).collect(), ..Self::default() }
    }

    /// Whether anything at all answered at a broker's address.
    pub fn shows_contact(&self) -> bool {
        let is_no_contact =
            |finding: &Finding| finding.problem.client_error().is_some_and(|error| error.kind.is_no_contact());
        self.observation.is_some() || !self.findings.iter().all(is_no_contact)
    }

    pub fn cluster(&self) -> Option<&Cluster> {
        self.observation.as_ref().map(|observation| &observation.cluster)
    }
}
