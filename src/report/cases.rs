//! An outcome as one result for each resource, which is how CI systems show it.

use std::collections::HashMap;

use super::checked;
use super::hints::{Hint, Hints};
use super::{CommandResult, Outcome, Status};
use crate::check::{Finding, Problem};
use crate::model::{ChangeResult, Exit, Location, Resource};

/// What a case is about.
#[derive(Clone, Eq, Hash, PartialEq)]
pub enum Subject {
    Resource(Resource),
    /// The gate's own settings.
    Settings,
    /// The run as a whole, when it failed and no finding says why.
    Run,
}

impl Subject {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Resource(resource) => resource.type_name(),
            Self::Settings => "settings",
            Self::Run => "run",
        }
    }

    pub fn name(&self) -> String {
        let label = match self {
            Self::Resource(resource) => resource.label(),
            Self::Settings | Self::Run => None,
        };
        label.unwrap_or(self.kind().into()).into_owned()
    }
}

/// A finding, or another reason for a failure, with its fix.
pub struct Entry {
    pub code: &'static str,
    pub message: String,
    pub hint: Option<Hint>,
}

/// The result for one subject.
pub struct Case<'a> {
    pub subject: Subject,
    /// Where its first failure, or else the subject itself, stands in the input.
    pub location: Option<&'a Location>,
    pub failures: Vec<Entry>,
    pub warnings: Vec<Entry>,
    /// What was seen and what was changed.
    pub facts: Vec<String>,
    is_checked: bool,
}

impl Case<'_> {
    fn new(subject: Subject) -> Self {
        Self {
            subject,
            location: None,
            failures: Vec::new(),
            warnings: Vec::new(),
            facts: Vec::new(),
            is_checked: false,
        }
    }

    /// The failure of a run for a reason that is not a finding.
    pub fn failed_run(code: &'static str, message: &str) -> Self {
        let failure = Entry { code, message: message.to_owned(), hint: None };
        Self { failures: vec![failure], ..Self::new(Subject::Run) }
    }

    pub fn status(&self) -> Status {
        if !self.failures.is_empty() {
            Status::Failed
        } else if !self.is_checked {
            Status::Unchecked
        } else if !self.warnings.is_empty() {
            Status::Warning
        } else {
            Status::Ok
        }
    }
}

/// The cases of an outcome. There is always one, and one fails whenever the verdict is not a pass.
pub fn of(outcome: &Outcome) -> Vec<Case<'_>> {
    let mut cases = Cases { outcome, list: Vec::new(), indexes: HashMap::new() };
    cases.add_topics();
    cases.add_patterns();
    cases.add_coordinators();
    cases.add_round_trips();
    cases.add_findings();
    cases.add_changes();
    if outcome.signal.is_some() {
        cases.list.push(Case::failed_run("stopped", "a signal stopped the run before its verdict"));
    } else if outcome.verdict() != Exit::Ready && cases.list.iter().all(|case| case.failures.is_empty()) {
        cases.list.push(Case::failed_run("no-verdict", "the cluster was not checked"));
    }
    if cases.list.is_empty() {
        let subject = if cases.is_validation() { Subject::Settings } else { Subject::Resource(Resource::Cluster) };
        cases.case(subject).is_checked = true;
    }
    cases.list
}

struct Cases<'a> {
    outcome: &'a Outcome,
    list: Vec<Case<'a>>,
    indexes: HashMap<Subject, usize>,
}

impl<'a> Cases<'a> {
    /// The subject's case, which is added if it is new.
    fn case(&mut self, subject: Subject) -> &mut Case<'a> {
        let index = *self.indexes.entry(subject.clone()).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(Case::new(subject));
        }
        &mut self.list[index]
    }

    fn is_validation(&self) -> bool {
        matches!(self.outcome.result, CommandResult::Validate)
    }

    /// Adds something that the contract names and that no broker was asked about. That is all that `validate` does.
    fn add_declared(&mut self, resource: Resource, location: Option<&'a Location>) {
        let is_validation = self.is_validation();
        let case = self.case(Subject::Resource(resource));
        case.location = location;
        if is_validation {
            case.is_checked = true;
            case.facts.push("is valid in the contract; nothing was contacted".to_owned());
        }
    }

    fn add_topics(&mut self) {
        let outcome = self.outcome;
        let required = outcome.contract.topics_by_name();
        for verdict in outcome.verdicts() {
            let required = required.get(verdict.name).map_or(&[][..], Vec::as_slice);
            let location = required.first().map(|topic| &topic.location);
            if verdict.status == Status::Unchecked {
                self.add_declared(verdict.name.into(), location);
                continue;
            }
            let case = self.case(Subject::Resource(verdict.name.into()));
            case.location = location;
            case.is_checked = true;
            if verdict.status == Status::Ok
                && let Some(description) = verdict.description
            {
                case.facts.push(checked::topic(description, required, outcome.key_analysis(verdict.name)));
            }
        }
    }

    /// Once the cluster has answered, the matches of a pattern stand for it.
    fn add_patterns(&mut self) {
        if self.outcome.cluster.is_some() {
            return;
        }
        for required in &self.outcome.contract.patterns {
            let pattern = Resource::Pattern(required.pattern.text().clone());
            self.add_declared(pattern, Some(&required.template.location));
        }
    }

    fn add_coordinators(&mut self) {
        let outcome = self.outcome;
        if outcome.is_check() || self.is_validation() {
            for (key, mention) in outcome.contract.coordinator_keys() {
                self.add_declared(key.resource(), Some(mention.location));
            }
        }
        for (key, state) in outcome.coordinators() {
            let resource = key.resource();
            let has_finding = outcome.findings.iter().any(|finding| finding.resource == resource);
            let case = self.case(Subject::Resource(resource));
            case.is_checked = true;
            if !has_finding {
                case.facts.push(checked::coordinator(state));
            }
        }
    }

    fn add_round_trips(&mut self) {
        let CommandResult::Smoke(_, round_trips) = &self.outcome.result else { return };
        for broker in round_trips.keys() {
            let case = self.case(Subject::Resource(Resource::Broker(*broker)));
            case.is_checked = true;
            case.facts.push("wrote a record, and read it back".to_owned());
        }
    }

    /// What a dry run would fix is wrong today, so it fails its case as it does in the JSON report.
    fn add_findings(&mut self) {
        let outcome = self.outcome;
        let hints = Hints::new(outcome);
        for finding in &outcome.findings {
            self.add_finding(finding, finding.message(), &hints);
        }
        for finding in outcome.fixable() {
            self.add_finding(finding, format!("{} (dev mode would fix this)", finding.message()), &hints);
        }
    }

    fn add_finding(&mut self, finding: &'a Finding, message: String, hints: &Hints<'_>) {
        let outcome = self.outcome;
        let subject = match finding.problem {
            Problem::Input(_) => Subject::Settings,
            _ => Subject::Resource(finding.resource.clone()),
        };
        let is_new = !self.indexes.contains_key(&subject);
        let case = self.case(subject);
        if is_new {
            case.is_checked = !outcome.is_absence_excused();
        }
        let entry = Entry { code: finding.code().name(), message, hint: hints.of(finding) };
        if !finding.blocks(outcome.strictness) {
            case.warnings.push(entry);
            return;
        }
        if case.failures.is_empty() {
            case.location = finding.location().or(case.location);
        }
        case.failures.push(entry);
    }

    /// Only to the cases that there are, since a scratch or an internal topic is not what was asked about.
    fn add_changes(&mut self) {
        for (change, result) in self.outcome.changes() {
            let label = match result {
                ChangeResult::Applied => "done",
                ChangeResult::Accepted(_) | ChangeResult::NotValidated => "would",
                ChangeResult::Unknown(_) => "sent, with no answer",
                ChangeResult::AlreadyDone | ChangeResult::Rejected(_) | ChangeResult::NotSent(_) => continue,
            };
            if let Some(&index) = self.indexes.get(&Subject::Resource(Resource::from(&change.topic))) {
                self.list[index].facts.push(format!("{label}: {}", change.action));
            }
        }
    }
}
