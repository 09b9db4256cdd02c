//! `describe`: a cluster's topics, as a contract file.

use super::Run;
use crate::check::{Finding, Obstacle, Problem};
use crate::cli::console::Stream;
use crate::contract::Contract;
use crate::gate::{Attempt, Course, Observer};
use crate::kafka::{ConfigQuery, Reader, Scope};
use crate::model::{ClientError, Cluster, Exit, InputErrors, Operation, TopicName, TopicState};
use crate::report::description::Listing;
use crate::report::{Outcome, Purpose, description};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Internal {
    Hidden,
    Shown,
}

pub async fn run(run: &Run, names: &[String], internal: Internal, mut errors: InputErrors) -> Exit {
    let (asked, endpoint) = (Contract::of_names(names, &mut errors), run.settings.endpoint(&mut errors));
    if errors.count() > 0 {
        return run.refuse(errors);
    }
    let reader = Reader::new(endpoint, run.timeouts());
    let mut names = Vec::new();
    let ending = run.wait(async || match look(run, &reader, &asked, internal).await {
        Ok((listed, look)) => {
            names = listed;
            look
        }
        Err(cut_short) => *cut_short,
    });
    let ending = ending.await;
    let outcome = Outcome { purpose: Purpose::Describe, names, ..run.outcome(&asked, &reader, ending) };
    if !outcome.is_ready() {
        return run.report(&outcome);
    }
    let listing = match internal {
        _ if !asked.topics.is_empty() => Listing::Named,
        Internal::Shown => Listing::Full,
        Internal::Hidden => Listing::WithoutInternal,
    };
    outcome.findings.iter().for_each(|warning| tracing::warn!("{warning}"));
    run.watchdog.set_verdict(Exit::Ready);
    Stream::Out.print(&description::render(&outcome, listing));
    Exit::Ready
}

async fn look(
    run: &Run,
    reader: &Reader,
    asked: &Contract,
    internal: Internal,
) -> Result<(Vec<TopicName>, Attempt), Box<Attempt>> {
    let words: Vec<_> = asked.names().map(TopicName::as_str).collect();
    let scope = if words.is_empty() { Scope::All } else { Scope::Named(&words) };
    let (cluster, mut by_name) = Observer { reader, contract: asked, rules: &run.settings.rules }.survey(scope).await?;
    let mut names: Vec<_> = asked.names().cloned().collect();
    if names.is_empty() {
        // Kafka has no topic with an illegal name, and no contract could state one.
        names.extend(by_name.keys().filter_map(|name| TopicName::new(name).ok()));
        names.retain(|name| internal == Internal::Shown || !name.is_internal());
        names.sort();
    }
    let mut topics: Vec<_> =
        names.iter().map(|name| by_name.remove(name.as_str()).unwrap_or_else(TopicState::left_out)).collect();
    read_configs(reader, &cluster, &names, &mut topics).await.map_err(|fault| Attempt::unanswered(vec![fault]))?;

    let findings = names.iter().zip(&topics).filter(|_| !words.is_empty()).filter_map(|(name, state)| {
        let problem = match state {
            TopicState::Missing(_) => Problem::Missing { wanted: Default::default(), similar: None },
            TopicState::Denied => Problem::Denied { operation: Operation::Describe, key: None },
            TopicState::Failed(error) => Problem::Unverifiable { key: None, why: Obstacle::Error(error.clone()) },
            TopicState::Present(_) | TopicState::Pending => return None,
        };
        Some(Finding::about(name, problem))
    });
    // A person is waiting for this answer, so the cluster is waited for and the topics are not.
    let look = Attempt {
        findings: findings.collect(),
        cluster: Some(cluster),
        topics,
        course: Course::Final,
        ..Attempt::default()
    };
    Ok((names, look))
}

async fn read_configs(
    reader: &Reader,
    cluster: &Cluster,
    names: &[TopicName],
    topics: &mut [TopicState],
) -> Result<(), ClientError> {
    // With every key, a topic's answer is over a kilobyte.
    const TOPICS_IN_A_REQUEST: usize = 500;
    for (names, topics) in names.chunks(TOPICS_IN_A_REQUEST).zip(topics.chunks_mut(TOPICS_IN_A_REQUEST)) {
        let queries: Vec<_> = names.iter().map(|name| ConfigQuery::Topic(name.as_str(), Vec::new())).collect();
        for (state, mut configs) in topics.iter_mut().zip(reader.configs(cluster, &queries).await?) {
            if let TopicState::Present(present) = state {
                configs.keep_overrides();
                present.configs = configs;
            }
        }
    }
    Ok(())
}
