//! What to do about a problem of the cluster as a whole.

use super::Hint;
use crate::check::ClusterProblem;
use crate::model::Mode;
use crate::report::Outcome;

pub fn hint(problem: &ClusterProblem, outcome: &Outcome) -> Hint {
    match problem {
        ClusterProblem::WrongCluster { expected, .. } => Hint::new(format!(
            "check {}; if the cluster was rebuilt on purpose, update {}",
            outcome.caller.bootstrap_setting(),
            expected.location
        )),
        ClusterProblem::TooFewBrokers { listed: listed @ 1.., .. }
            if matches!(outcome.mode, Some(Mode::Dev | Mode::DryRun)) =>
        {
            Hint::new(format!(
                "start the other brokers; if there will be no more, as on a laptop, set PREFLIGHT_DEV_MAX_REPLICAS={listed}"
            ))
        }
        ClusterProblem::TooFewBrokers { .. } => {
            Hint::new("start the other brokers, and see their logs if they do not join")
        }
        ClusterProblem::OffsetsTopic { brokers, .. } => Hint::new(format!(
            "start more brokers; if there will be no more, set offsets.topic.replication.factor={brokers} on them"
        )),
        ClusterProblem::TransactionTopic { brokers, .. } => Hint::new(format!(
            "start more brokers; if there will be no more, set transaction.state.log.replication.factor={brokers} on them"
        )),
        ClusterProblem::Insecure => {
            Hint::new("drop enable.ssl.certificate.verification=false, and set KAFKA_SSL_CA_LOCATION")
        }
        ClusterProblem::NameUnchecked => Hint::new(
            "set KAFKA_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM=https, or name the cluster's own CA in KAFKA_SSL_CA_LOCATION",
        ),
    }
}
