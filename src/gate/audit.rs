//! Finds which partitioner placed the keys of each topic. It only reads.

use super::describe::absence;
use super::observe::Observer;
use super::retry::{Attempt, Retry, Task, wait};
use super::session::Session;
use super::{Control, Gate};
use crate::check::{Assessment, Code, Finding, RequirementProblem, Severity, partitioning};
use crate::kafka::Scope;
use crate::model::{Resource, TopicName};
use crate::report::{CommandResult, Outcome, Reconciliation};

impl Gate {
    pub(crate) async fn audit(&self, mut control: Control<'_>) -> Outcome {
        let session = Session::start(self, control.started).await;
        let mut task = Audit { observer: session.observer(), names: self.contract.names().cloned().collect() };
        let result = wait(&session, &mut control, &mut task).await;
        let mut notes = Vec::new();
        if let Some(observation) = &result.assessment.observation {
            notes = partitioning::notes(&self.contract.with_matches(&observation.topics), observation);
        }
        let audited = |Reconciliation { mut topics, .. }| {
            topics.names = task.names;
            CommandResult::Audit(topics)
        };
        let mut outcome = session.outcome(result.assessment, Vec::new(), audited);
        outcome.notes.extend(notes);
        Outcome { signal: result.signal, ..outcome }
    }
}

struct Audit<'a> {
    observer: Observer<'a>,
    /// The topics that are named, and those that matched a pattern.
    names: Vec<TopicName>,
}

impl Task for Audit<'_> {
    async fn attempt(&mut self) -> Attempt {
        let assessment = self.assess().await.unwrap_or_else(|assessment| *assessment);
        // A person is waiting for this answer, so only a request that may work next time is waited for.
        let may_change = |finding: &Finding| finding.problem.is_retriable() && finding.code() != Code::Missing;
        let is_final = assessment.observation.is_some() && !assessment.findings.iter().any(may_change);
        Attempt { assessment, retry: if is_final { Retry::Never } else { Retry::IfBlocked } }
    }
}

impl Audit<'_> {
    async fn assess(&mut self) -> Result<Assessment, Box<Assessment>> {
        let observer = self.observer;
        let listing = observer.listing_for_patterns().await?;
        let mut observation = observer.metadata(Scope::Named(&observer.names(listing.as_deref()))).await?;
        let contract = observer.contract.with_matches(&observation.topics);
        self.names = contract.names().cloned().collect();
        observer.sample_topics(&Vec::from_iter(&self.names), &mut observation).await;

        let mut findings = Vec::new();
        for topic in &observer.contract.topics {
            let Some(mut finding) = absence(&topic.name, &observation) else { continue };
            if topic.is_optional() || (topic.is_created_by_application() && finding.code() == Code::Missing) {
                finding.severity = Severity::Warning;
            }
            findings.push(finding);
        }
        for required in contract.patterns.iter().filter(|required| required.matches(&observation.topics).is_empty()) {
            let severity = if required.template.is_optional() { Severity::Warning } else { Severity::Error };
            let pattern = Resource::Pattern(required.pattern.text().clone());
            findings.push(Finding { severity, ..Finding::new(pattern, RequirementProblem::NoMatch) });
        }
        findings.extend(partitioning::audit(&contract, &observation));
        Ok(Assessment::new(observation, findings))
    }
}
