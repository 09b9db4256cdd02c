//! Who the gate is to a broker, and what that principal may do.

/// An ACL operation, by Kafka's own name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Describe,
    DescribeConfigs,
    Read,
    Write,
    Create,
    Alter,
    AlterConfigs,
    Delete,
}

#[derive(Clone, Copy, Debug)]
pub struct AuthorizedOperations {
    pub read: bool,
    pub write: bool,
}

/// How the gate comes to the cluster, as far as a report needs to know.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub principal: Principal,
    /// Kafka's tools then need a properties file too.
    pub is_secured: bool,
    pub trusts_anyone: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Principal {
    /// The broker derives it from a token, or there is none.
    #[default]
    Unknown,
    User(String),
    /// IAM policies stand in for ACLs.
    Iam,
}
