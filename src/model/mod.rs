//! The plain data that every layer shares: names, what was seen on a cluster, changes and errors. Pure.

mod acl;
mod address;
mod broker_error;
mod change;
mod client_error;
mod cluster;
mod exit;
mod input_error;
mod mode;
mod security_error;
mod topic_name;

pub use acl::{AuthorizedOperations, Caller, Operation, Principal};
pub use address::Address;
pub use broker_error::BrokerError;
pub use change::{Action, Change, ChangeResult, Defaults, NewTopic, Setting};
pub use client_error::{ClientError, ErrorKind, Step};
pub use cluster::{
    Broker, Cluster, Config, Configs, Leader, MIN_ISR_NAME, Observation, Partition, Present, Source, TopicState,
    ValueType,
};
pub use exit::Exit;
pub use input_error::{InputError, InputErrors, Location};
pub use mode::{Capability, MayValidate, MayWrite, Mode};
pub use security_error::{AuthError, CredentialSlip, TlsError};
pub use topic_name::{TopicName, TopicNameError, collision_form, is_name_character};
