//! From what placed a topic's keys to findings and notes, for `partitioner=` and for `audit`.

use std::collections::HashMap;

use super::{Finding, PartitioningProblem, Rules, Severity};
use crate::contract::{Contract, Topic};
use crate::model::{Attribution, BrokerError, KeyAnalysis, Observation, SampleError, TopicName};
use crate::text::{counted, listed};

/// For a topic that exists. Only clear evidence of another partitioner fails.
pub fn problem(topic: &Topic, rules: &Rules, observation: &Observation) -> Option<PartitioningProblem> {
    if !topic.requires_partitioner() || rules.sample_size.is_none() {
        return None;
    }
    let analysis = match analysis(&topic.name, observation) {
        Ok(analysis) => analysis,
        Err(error) => return Some(PartitioningProblem::NotSampled(error)),
    };
    if let (Some(expected), Attribution::Single { partitioner, rivals }) = (topic.partitioner(), &analysis.attribution)
        && *partitioner != expected
        && !rivals.contains(&expected)
    {
        return Some(PartitioningProblem::OtherPartitioner {
            expected,
            actual: *partitioner,
            analysis: Box::new(analysis.clone()),
        });
    }
    mixture(analysis)
}

/// The failures of an audit: a topic that is mixed or cannot be sampled, and a `copartition` group that disagrees.
pub fn audit(contract: &Contract, observation: &Observation) -> Vec<Finding> {
    let mut findings = Vec::new();
    for name in contract.names().filter(|name| observation.description(name).is_some()) {
        let problem =
            analysis(name, observation).map_or_else(|error| Some(PartitioningProblem::NotSampled(error)), mixture);
        findings.extend(problem.map(|problem| Finding { severity: Severity::Error, ..Finding::new(name, problem) }));
    }
    let mut peers_by_label = HashMap::<_, Vec<_>>::new();
    for topic in &contract.topics {
        let (Some(label), Ok(analysis)) = (topic.copartition(), analysis(&topic.name, observation)) else { continue };
        let Attribution::Single { partitioner, rivals } = &analysis.attribution else { continue };
        let peers = peers_by_label.entry(label).or_default();
        let is_unlike = |(_, other, its_rivals): &&(_, _, &Vec<_>)| {
            other != partitioner && !rivals.contains(other) && !its_rivals.contains(partitioner)
        };
        if let Some((peer, expected, _)) = peers.iter().find(is_unlike) {
            let (label, peer) = (label.to_owned(), TopicName::clone(peer));
            let problem = PartitioningProblem::UnlikePeer { label, peer, expected: *expected, actual: *partitioner };
            findings.push(Finding::new(&topic.name, problem));
        } else {
            peers.push((topic.name.clone(), *partitioner, rivals));
        }
    }
    findings
}

fn analysis<'a>(name: &TopicName, observation: &'a Observation) -> Result<&'a KeyAnalysis, SampleError> {
    match observation.samples.get(name) {
        Some(sample) => sample.as_ref().map_err(Clone::clone),
        None => Err(SampleError::Failed(BrokerError::left_out())),
    }
}

fn mixture(analysis: &KeyAnalysis) -> Option<PartitioningProblem> {
    let Attribution::Mixed { partitioners, has_unknown } = analysis.attribution.clone() else { return None };
    Some(PartitioningProblem::Mixed { partitioners, has_unknown, analysis: Box::new(analysis.clone()) })
}

/// What each sample could not tell, and what it showed besides. Topics with the same remark share a note.
pub fn notes(contract: &Contract, observation: &Observation) -> Vec<String> {
    let mut topics_by_remark = Vec::<(String, Vec<_>)>::new();
    for name in contract.names() {
        let Some(Ok(analysis)) = observation.samples.get(name) else { continue };
        for remark in remarks(analysis) {
            match topics_by_remark.iter_mut().find(|(other, _)| *other == remark) {
                Some((_, topics)) => topics.push(name),
                None => topics_by_remark.push((remark, vec![name])),
            }
        }
    }
    topics_by_remark.into_iter().map(|(remark, topics)| format!("{}: {remark}", listed(&topics))).collect()
}

fn remarks(analysis: &KeyAnalysis) -> Vec<String> {
    let mut remarks = Vec::new();
    match &analysis.attribution {
        Attribution::OnePartition => remarks.push("with one partition, every partitioner agrees".to_owned()),
        Attribution::TooFewKeys if analysis.keys == 0 => {
            remarks.push("no recent record has a key, so there was nothing to compare".to_owned());
        }
        Attribution::TooFewKeys => {
            remarks.push("too few different keys to tell one partitioner from another".to_owned())
        }
        Attribution::Unknown => {
            remarks.push("no known partitioner explains the keys, as with round robin or a custom one".to_owned());
        }
        Attribution::Single { partitioner, rivals } => {
            if !rivals.is_empty() {
                remarks.push(format!("the keys fit {partitioner}, and do not rule out {}", listed(rivals)));
            }
            if analysis.strays > 0 {
                remarks.push(format!("{partitioner} explains all but {}", counted(analysis.strays, "stray key")));
            }
        }
        Attribution::Mixed { .. } => {}
    }
    if !analysis.earlier_counts.is_empty() {
        remarks.push(format!(
            "some keys fit a partition count of {}, so the topic was grown, and their order was lost across that change",
            listed(&analysis.earlier_counts)
        ));
    }
    if analysis.unread_partitions > 0 {
        remarks.push(format!(
            "{} could not be sampled, for lack of a leader",
            counted(analysis.unread_partitions, "partition")
        ));
    }
    remarks
}
