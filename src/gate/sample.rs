//! Samples the newest records of topics, and keeps only what they show.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::observe::Observer;
use super::progress::{PROGRESS_TARGET, show_work};
use crate::check::attribute;
use crate::kafka::TopicPartitions;
use crate::model::{KeyAnalysis, Leader, Observation, SampleError, TopicDescription, TopicName};

/// Each may hold a whole batch in memory.
const MAX_LEADERS_AT_ONCE: usize = 3;
/// A topic with very many partitions gets fewer records from each.
const MAX_RECORDS_PER_TOPIC: usize = 200_000;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

type Sample = Result<KeyAnalysis, SampleError>;

/// The samples of one run, by topic and partition count. Waiting for something else does not read the records again.
#[derive(Default)]
pub struct SampleCache(Mutex<HashMap<(TopicName, usize), Sample>>);

impl Observer<'_> {
    /// Samples those of the topics that exist.
    pub(super) async fn sample_topics(self, names: &[&TopicName], observation: &mut Observation) {
        let Some(size) = self.rules.sample_size else { return };
        let mut cache = self.samples.0.lock().await;
        let mut last_progress = Instant::now();
        for (done, &name) in names.iter().enumerate() {
            let Some(description) = observation.description(name) else { continue };
            let work = format!("sampling {name}; {done} of {} topics are done", names.len());
            show_work(&work);
            if last_progress.elapsed() >= PROGRESS_INTERVAL {
                tracing::info!(target: PROGRESS_TARGET, "{work}");
                last_progress = Instant::now();
            }
            let cache_key = (name.clone(), description.partitions.len());
            let sample = match cache.get(&cache_key) {
                Some(sample) => sample.clone(),
                None => Box::pin(self.sample_topic(name, description, observation, size)).await,
            };
            if is_settled(&sample) {
                cache.insert(cache_key, sample.clone());
            }
            observation.samples.insert(name.clone(), sample);
        }
    }

    async fn sample_topic(
        self,
        name: &TopicName,
        description: &TopicDescription,
        observation: &Observation,
        size: usize,
    ) -> Sample {
        if !self.rules.dials_leaders {
            return Err(SampleError::LeadersNotDialled);
        }
        let mut by_leader = BTreeMap::<i32, Vec<i32>>::new();
        let mut unread_partitions = 0;
        for (number, partition) in (0..).zip(&description.partitions) {
            match partition.leader {
                Leader::Named(id) if !observation.unreachable_brokers.contains_key(&id) => {
                    by_leader.entry(id).or_default().push(number)
                }
                _ => unread_partitions += 1,
            }
        }
        let count = description.partitions.len();
        let wanted = size.min(MAX_RECORDS_PER_TOPIC / count).max(1);
        let cluster = &observation.cluster;
        let mut requests = Vec::new();
        for broker in &cluster.brokers {
            let Some(partitions) = by_leader.remove(&broker.id) else { continue };
            let led = TopicPartitions { topic: name.clone(), partitions };
            requests.push(async move { self.client.sample(cluster, broker, &led, wanted).await });
        }
        let mut answers = stream::iter(requests).buffer_unordered(MAX_LEADERS_AT_ONCE);
        let mut placements = Vec::new();
        while let Some(answer) = answers.next().await {
            placements.extend(answer?);
        }
        Ok(KeyAnalysis { unread_partitions, ..attribute(placements, count as u32) })
    }
}

/// Whether another attempt would see the same.
fn is_settled(sample: &Sample) -> bool {
    match sample {
        Ok(analysis) => analysis.unread_partitions == 0,
        Err(error) => matches!(error, SampleError::Batch { .. }),
    }
}
