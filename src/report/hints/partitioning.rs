//! What to do about keys that are in the wrong partitions, and which client does what.

use super::{Hint, TopicContext, acl, connection};
use crate::check::PartitioningProblem;
use crate::model::{Operation, Partitioner, SampleError};

const OLD_RECORDS: &str = "the old records stay where they are, so a corrected producer needs \
                           PREFLIGHT_WARN_ONLY=partitioner to start until it has written newer ones";

pub fn hint(problem: &PartitioningProblem, topic: &TopicContext<'_>) -> Hint {
    let agree =
        |partitioner| Hint::new(format!("make every producer use {partitioner}: {}", settings_for(partitioner)));
    match problem {
        PartitioningProblem::OtherPartitioner { expected, .. } => agree(*expected).with_note(OLD_RECORDS),
        PartitioningProblem::UnlikePeer { expected, .. } => agree(*expected),
        PartitioningProblem::Mixed { partitioners, .. } => {
            agree(topic.required.and_then(|required| required.partitioner()).unwrap_or(partitioners[0]))
        }
        PartitioningProblem::NotSampled(SampleError::Denied) => acl::for_topic(Operation::Read, topic),
        PartitioningProblem::NotSampled(SampleError::Unanswered(error)) => {
            Hint::new(connection::for_error(&error.kind, &topic.outcome.caller))
        }
        PartitioningProblem::NotSampled(_) if topic.outcome.is_check() => {
            Hint::new("to start without this check, set PREFLIGHT_WARN_ONLY=partitioner")
        }
        PartitioningProblem::NotSampled(_) => Hint::new("name the other topics, to audit them without this one"),
    }
}

pub fn clients_using(partitioner: Partitioner) -> &'static str {
    match partitioner {
        Partitioner::Murmur2 => "the default of Java, Kafka Streams, franz-go and KafkaJS 2",
        Partitioner::Crc32 => "the default of librdkafka, and so of kcat and of confluent-kafka in every language",
        Partitioner::Fnv1a => "the default of sarama, and kafka-go's Hash",
        Partitioner::Fnv1aMasked => "sarama's reference partitioner, and kafka-go's ReferenceHash",
        Partitioner::KafkaJsLegacy => "the default of KafkaJS 1",
    }
}

/// The client settings that place keys as this partitioner does.
pub fn settings_for(partitioner: Partitioner) -> &'static str {
    match partitioner {
        Partitioner::Murmur2 => {
            "partitioner=murmur2_random in librdkafka, Murmur2Balancer in kafka-go, DefaultPartitioner in KafkaJS 2; \
             sarama needs a custom one"
        }
        Partitioner::Crc32 => {
            "partitioner=consistent_random in librdkafka, CRC32Balancer in kafka-go; Java needs a custom partitioner.class"
        }
        Partitioner::Fnv1a => {
            "partitioner=fnv1a_random in librdkafka, Hash in kafka-go; Java needs a custom partitioner.class"
        }
        Partitioner::Fnv1aMasked => {
            "NewReferenceHashPartitioner in sarama, ReferenceHash in kafka-go; other clients need a custom one"
        }
        Partitioner::KafkaJsLegacy => "LegacyPartitioner in KafkaJS; other clients need a custom one",
    }
}
