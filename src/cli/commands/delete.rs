//! `delete`: removes exactly the named topics, and waits until every broker agrees.

use futures_util::future::join_all;

use super::Run;
use crate::check::{Finding, Problem};
use crate::contract::Contract;
use crate::gate::{Attempt, Observer, Reconciler};
use crate::kafka::{Reader, Scope, Writer};
use crate::model::{Capability, ChangeResult, Exit, InputErrors, Location, Mode, Operation, TopicName, TopicState};
use crate::plan::plan;
use crate::report::{Outcome, Purpose};

pub async fn run(run: &Run, names: &[String], mut errors: InputErrors) -> Exit {
    let contract = Contract::of_names(names, &mut errors);
    for name in contract.names().filter(|name| name.is_internal()) {
        errors.add(&Location::arguments(), format!("`{name}` is an internal topic, which delete never touches"));
    }
    if run.settings.mode == Some(Mode::Prod) {
        errors.add(&Location::new("PREFLIGHT_MODE"), "prod mode never changes a cluster; delete needs dev or dry-run");
    }
    let endpoint = run.settings.endpoint(&mut errors);
    if errors.count() > 0 {
        return run.refuse(errors);
    }
    let reader = Reader::new(endpoint, run.timeouts());
    let observer = Observer { reader: &reader, contract: &contract, rules: &run.settings.rules };
    let (ending, changes) = if let Capability::Write(capability) = run.capability() {
        let mut reconciler = Reconciler::new(&contract, Writer::new(&reader, capability));
        (run.wait(async || reconciler.attempt(async || look(&observer).await).await).await, reconciler.into_changes())
    } else {
        let ending = run.wait(async || listed_only(look(&observer).await)).await;
        let changes = plan(&contract, &ending.look.fixable, usize::MAX).changes;
        (ending, changes.into_iter().map(|change| (change, ChangeResult::NotJudged)).collect())
    };
    run.report(&Outcome { purpose: Purpose::Delete, changes, ..run.outcome(&contract, &reader, ending) })
}

async fn look(observer: &Observer<'_>) -> Attempt {
    let names: Vec<_> = observer.contract.names().map(TopicName::as_str).collect();
    let (cluster, mut topics) = match observer.named(Scope::Named(&names), &names).await {
        Ok(seen) => seen,
        Err(cut_short) => return *cut_short,
    };
    if observer.rules.dials_leaders && topics.iter().all(TopicState::is_missing) {
        // A broker that cannot be reached has no client to mislead.
        let views = cluster.brokers.iter().map(|broker| observer.reader.view_of(&cluster, broker, &names));
        for mut view in join_all(views).await.into_iter().flatten() {
            for (name, state) in names.iter().zip(&mut topics) {
                if let Some(lingering @ TopicState::Present(_)) = view.remove(*name) {
                    *state = lingering;
                }
            }
        }
    }
    let findings = observer.contract.names().zip(&topics).filter_map(|(name, state)| {
        let problem = match state {
            TopicState::Missing(_) => return None,
            TopicState::Denied => Problem::Denied { operation: Operation::Describe, key: None },
            _ => Problem::StillExists,
        };
        Some(Finding::about(name, problem))
    });
    Attempt { findings: findings.collect(), cluster: Some(cluster), topics, ..Attempt::default() }
}

fn listed_only(mut look: Attempt) -> Attempt {
    (look.fixable, look.findings) =
        look.findings.into_iter().partition(|finding| matches!(finding.problem, Problem::StillExists));
    look
}
