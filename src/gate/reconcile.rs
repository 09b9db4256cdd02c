//! One attempt in dev mode and in a dry run: look, plan, send, and judge what is left.

use std::collections::{HashMap, HashSet};

use tokio::time::Instant;

use super::sent_changes::SentChanges;
use super::{Attempt, Course, Observer};
use crate::check::{Code, Finding, Problem, check};
use crate::contract::Contract;
use crate::kafka::{Validator, Writer};
use crate::model::{Change, ChangeResult, Cluster, Defaults, TopicState};
use crate::plan;
use crate::plan::Plan;
use crate::text::counted;

pub struct Reconciler<'a> {
    contract: &'a Contract,
    writer: Writer<'a>,
    sent_changes: SentChanges,
}

impl<'a> Reconciler<'a> {
    pub fn new(contract: &'a Contract, writer: Writer<'a>) -> Self {
        Self { contract, writer, sent_changes: SentChanges::default() }
    }

    /// Whatever was sent, the verdict comes from a look that follows it.
    pub async fn attempt(&mut self, take_look: impl AsyncFn() -> Attempt) -> Attempt {
        let mut look = take_look().await;
        let mut wanted = self.wanted(&mut look);
        let due: Vec<_> =
            wanted.iter().filter(|change| self.sent_changes.is_due(change, Instant::now())).cloned().collect();
        if let Some(cluster) = look.cluster.as_ref().filter(|_| !due.is_empty()) {
            self.apply(cluster, &due).await;
            look = take_look().await;
            wanted = self.wanted(&mut look);
        }
        let fates = wanted.iter().filter_map(|change| Some((change, self.sent_changes.latest(change)?)));
        account_for(self.contract, &mut look, fates);

        let is_unsent = |change: &Change| self.sent_changes.latest(change).is_none();
        let is_settling = |finding: &Finding| self.sent_changes.explains(finding, Instant::now());
        if wanted.iter().any(is_unsent) || look.findings.iter().any(is_settling) {
            look.course = Course::Working;
        }
        look
    }

    fn wanted(&self, look: &mut Attempt) -> Vec<Change> {
        sendable(self.contract, look).into_iter().filter_map(|change| self.sent_changes.remainder(change)).collect()
    }

    async fn apply(&mut self, cluster: &Cluster, changes: &[Change]) {
        let (mut done, mut outage) = (0, None);
        for batch in plan::batches(changes) {
            let is_new = batch.iter().any(|change| self.sent_changes.latest(change).is_none());
            let tickets: Vec<_> = batch.iter().map(|change| self.sent_changes.open(change, Instant::now())).collect();
            done += batch.len();
            let fates = match outage.clone() {
                Some(fault) => vec![ChangeResult::NotSent(fault); batch.len()],
                None => {
                    if is_new {
                        let (kind, topics) = (batch[0].action.name(), counted(batch.len(), "topic"));
                        tracing::info!("{kind}: {topics} ({done} of {})", counted(changes.len(), "change"));
                    }
                    self.writer.apply(cluster, batch).await
                }
            };
            // Each further batch would cost another timeout.
            outage = fates.iter().find_map(ChangeResult::fault).filter(|fault| !fault.cause.is_an_answer()).cloned();
            for (ticket, fate) in tickets.iter().zip(fates) {
                self.sent_changes.close(ticket, fate, Instant::now());
            }
        }
    }

    pub fn into_changes(self) -> Vec<(Change, ChangeResult)> {
        self.sent_changes.into_changes()
    }
}

/// What dev mode would do, judged by the broker. The look's findings are those that would remain.
pub async fn dry_run(observer: &Observer<'_>, validator: &Validator<'_>) -> (Attempt, Vec<(Change, ChangeResult)>) {
    /// Bounds on a new topic take a second round, and every 5,000 partitions one more.
    const MAX_ROUNDS: usize = 20;
    let Observer { contract, rules, .. } = *observer;
    let mut observation = match observer.observe().await {
        Ok(observation) => observation,
        Err(cut_short) => return (*cut_short, Vec::new()),
    };
    let mut look = Attempt::complete(observation.clone(), check(contract, rules, &observation));
    let mut round = Vec::new();
    for batch in plan::batches(&sendable(contract, &mut look)) {
        round.extend(batch.iter().cloned().zip(validator.judge(&observation.cluster, batch).await));
    }
    if round.is_empty() {
        return (look, round);
    }

    let positions: HashMap<_, _> = contract.topics.iter().map(|topic| &topic.name).zip(0..).collect();
    let (mut changes, mut remaining) = (Vec::<(Change, ChangeResult)>::new(), Vec::new());
    for _ in 0..MAX_ROUNDS {
        for (change, fate) in &mut round {
            let defaults = match fate {
                ChangeResult::Accepted(defaults) => std::mem::take(defaults),
                ChangeResult::NotJudged => Defaults::default(),
                _ => continue,
            };
            plan::simulate(&mut observation.topics[positions[&change.topic]], &change.action, defaults);
        }
        changes.append(&mut round);
        remaining = check(contract, rules, &observation);
        // A later step builds on one that has not happened, so the broker cannot judge it.
        let tried: HashSet<_> = changes.iter().map(|(change, _)| change).collect();
        let further = plan::plan(contract, &remaining, observation.cluster.brokers.len()).changes.into_iter();
        round.extend(further.filter(|change| !tried.contains(change)).map(|change| (change, ChangeResult::NotJudged)));
        if round.is_empty() {
            break;
        }
    }
    let left: HashSet<_> = remaining.iter().map(Finding::identity).collect();
    look.fixable = std::mem::replace(&mut look.findings, remaining);
    look.fixable.retain(|finding| !left.contains(&finding.identity()));
    account_for(contract, &mut look, changes.iter().map(|(change, fate)| (change, fate)));
    for (_, fate) in changes.iter_mut().filter(|(_, fate)| fate.is_applied().is_none()) {
        *fate = ChangeResult::NotJudged;
    }
    (look, changes)
}

/// The plan's changes, or none while brokers are lacking. The look then says that, and not what follows from it.
fn sendable(contract: &Contract, look: &mut Attempt) -> Vec<Change> {
    let Some(listed) = look.cluster.as_ref().map(|cluster| cluster.brokers.len()) else { return Vec::new() };
    let Plan { changes, brokers_needed } = plan::plan(contract, &look.findings, listed);
    let asked_for = look.findings.iter().position(|finding| finding.problem.code() == Code::TooFewBrokers);
    let needed = match asked_for.map(|at| look.findings.remove(at).problem) {
        Some(Problem::TooFewBrokers { needed, .. }) => needed.max(brokers_needed),
        _ => brokers_needed,
    };
    if listed >= needed {
        return changes;
    }
    postpone(contract, look, changes.iter());
    look.findings.insert(0, Finding::general(Problem::TooFewBrokers { needed, listed }));
    Vec::new()
}

/// Adds why each change that is still wanted has not happened.
fn account_for<'c>(
    contract: &Contract,
    look: &mut Attempt,
    fates: impl Iterator<Item = (&'c Change, &'c ChangeResult)>,
) {
    let by_topic = Finding::by_topic(&look.findings);
    let (mut added, mut unanswered) = (Vec::new(), Vec::new());
    for (change, fate) in fates {
        if let ChangeResult::Refused(error) = fate {
            let findings = by_topic.get(&change.topic).into_iter().flatten().copied();
            added.push(Finding {
                severity: plan::severity(&change.action, findings),
                topic: Some(change.topic.clone()),
                problem: Problem::ChangeRefused { action: change.action.clone(), error: error.clone() },
                origin: None,
            });
        } else if let Some(fault) = fate.fault() {
            added.extend(unanswered.is_empty().then(|| Finding::from(fault.clone())));
            unanswered.push(change);
        }
    }
    postpone(contract, look, unanswered.into_iter());
    look.findings.splice(..0, added);
}

/// Drops the findings that these changes would have mended, and leaves their topics with no verdict.
fn postpone<'c>(contract: &Contract, look: &mut Attempt, changes: impl Iterator<Item = &'c Change>) {
    let mut actions = HashMap::<_, Vec<_>>::new();
    changes.for_each(|change| actions.entry(&change.topic).or_default().push(&change.action));
    look.findings.retain(|finding| {
        let mut actions = finding.topic.as_ref().and_then(|topic| actions.get(topic)).into_iter().flatten();
        !actions.any(|action| plan::fixes(action, &finding.problem))
    });
    for (topic, state) in contract.topics.iter().zip(&mut look.topics) {
        if actions.contains_key(&topic.name) {
            *state = TopicState::Pending;
        }
    }
}
