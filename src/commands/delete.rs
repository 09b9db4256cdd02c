//! `delete`: removes exactly the named topics, and waits until every broker agrees.

use futures_util::future::join_all;

use super::Run;
use crate::change::Fate;
use crate::cluster::TopicState;
use crate::contract::{Contract, TopicName};
use crate::exit::Exit;
use crate::finding::{Finding, Operation, Problem};
use crate::gate::{Look, Mender, Observer};
use crate::kafka::{Reader, Scope, Writer};
use crate::mistake::{Mistakes, Place};
use crate::mode::{Mode, Permit};
use crate::outcome::{Outcome, Purpose};
use crate::plan::plan;

pub async fn run(run: &Run, names: &[String], mut mistakes: Mistakes) -> Exit {
    let contract = Contract::of_names(names, &mut mistakes);
    for name in contract.names().filter(|name| name.is_internal()) {
        mistakes.add(&Place::arguments(), format!("`{name}` is an internal topic, which delete never touches"));
    }
    if run.settings.mode == Some(Mode::Prod) {
        mistakes.add(&Place::new("PREFLIGHT_MODE"), "prod mode never changes a cluster; delete needs dev or dry-run");
    }
    let endpoint = run.settings.endpoint(&mut mistakes);
    if mistakes.count() > 0 {
        return run.refuse(mistakes);
    }
    let reader = Reader::new(endpoint, run.limits());
    let observer = Observer { reader: &reader, contract: &contract, rules: &run.settings.rules };
    let (ending, changes) = if let Permit::Write(permit) = run.permit() {
        let mut mender = Mender::new(&contract, Writer::new(&reader, permit));
        (run.wait(async || mender.attempt(async || look(&observer).await).await).await, mender.into_changes())
    } else {
        let ending = run.wait(async || listed_only(look(&observer).await)).await;
        let changes = plan(&contract, &ending.look.mendable, usize::MAX).changes;
        (ending, changes.into_iter().map(|change| (change, Fate::NotJudged)).collect())
    };
    run.report(&Outcome { purpose: Purpose::Delete, changes, ..run.outcome(&contract, &reader, ending) })
}

async fn look(observer: &Observer<'_>) -> Look {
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
    Look { findings: findings.collect(), cluster: Some(cluster), topics, ..Look::default() }
}

fn listed_only(mut look: Look) -> Look {
    (look.mendable, look.findings) =
        look.findings.into_iter().partition(|finding| matches!(finding.problem, Problem::StillExists));
    look
}
