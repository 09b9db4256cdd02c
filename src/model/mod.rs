//! The plain data that every layer shares: names, what was seen on a cluster, changes and errors. Pure.

mod acl;
mod address;
mod broker_error;
mod change;
mod client_error;
mod cluster;
mod configs;
mod coordinator;
mod exit;
mod input_error;
mod mode;
mod partitioner;
mod resource;
mod round_trip;
mod sample;
mod security_error;
mod topic_name;
mod topic_state;

pub use acl::{AuthorizedOperations, Caller, ConnectionSources, Operation, Principal};
pub use address::Address;
pub use broker_error::BrokerError;
pub use change::{Action, ActionKind, Change, ChangeResult, ConfigChange, NewTopic, TopicDefaults};
pub use client_error::{ClientError, ErrorKind, ErrorLayer, Step};
pub use cluster::{Broker, Cluster, InternalTopic, Observation};
pub use configs::{Config, ConfigSource, Configs, MIN_ISR_NAME, ValueType};
pub use coordinator::{CoordinatorKey, CoordinatorState, CoordinatorType, InferredId};
pub use exit::Exit;
pub use input_error::{InputError, InputErrors, Location};
pub use mode::{Capability, MayValidate, MayWrite, Mode};
pub use partitioner::{KeyHashes, Partitioner};
pub use resource::Resource;
pub use round_trip::{RoundTrip, RoundTripError, RoundTripStep, SCRATCH_PREFIX};
pub use sample::{Attribution, BatchError, KeyAnalysis, Placement, SampleError};
pub use security_error::{AuthError, CredentialSlip, TlsError};
pub use topic_name::{TopicName, TopicNameError, collision_form, is_name_character};
pub use topic_state::{Leader, Partition, TopicDescription, TopicState};
