//! Who the gate is to a broker, and what that principal may do.

use super::{Address, Location};

/// An ACL operation, with Kafka's name and code.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Operation {
    Read = 3,
    Write = 4,
    Create = 5,
    Delete = 6,
    Alter = 7,
    Describe = 8,
    DescribeConfigs = 10,
    AlterConfigs = 11,
}

/// The operations that this principal is allowed on one resource.
#[derive(Clone, Copy, Debug)]
pub struct AuthorizedOperations(i32);

impl AuthorizedOperations {
    /// Reads a broker's bit mask. `None` when the broker did not fill it in.
    ///
    /// A broker shows a mask only to a principal that has Describe. So one without that bit says nothing:
    /// some proxies turn "not given" into 0.
    pub fn from_bits(bits: i32) -> Option<Self> {
        let operations = Self(bits);
        operations.allows(Operation::Describe).then_some(operations)
    }

    pub fn allows(self, operation: Operation) -> bool {
        self.0 & (1 << operation as i32) != 0
    }
}

/// How the gate connects, as far as a report needs to know. It holds no secret.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub principal: Principal,
    pub bootstrap: Vec<Address>,
    pub sources: ConnectionSources,
    pub security_protocol: &'static str,
    pub sasl_mechanism: Option<&'static str>,
    /// Whether it uses TLS or a login. Kafka's tools then need a properties file too.
    pub is_secured: bool,
    /// Whether the broker's certificate goes unchecked.
    pub trusts_anyone: bool,
    /// Whether a public CA's certificate for any name passes: the name goes unchecked, and no CA is named.
    pub trusts_any_public_name: bool,
}

impl Caller {
    /// The variable, flag or file that gave the bootstrap addresses, for a hint to point at.
    pub fn bootstrap_setting(&self) -> String {
        self.sources.bootstrap.as_ref().map_or_else(|| "KAFKA_BOOTSTRAP_SERVERS".to_owned(), ToString::to_string)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Principal {
    /// The broker derives it from a token.
    #[default]
    Unknown,
    /// There is no login and no client certificate.
    Anonymous,
    User(String),
    /// The subject of the client certificate. A broker may map it to another name.
    Certificate(String),
    /// IAM policies stand in for ACLs.
    Iam,
}

impl Principal {
    /// Its name in an ACL, such as `User:billing`. `None` when only the broker knows it.
    pub fn acl_name(&self) -> Option<String> {
        match self {
            Self::User(name) | Self::Certificate(name) => Some(format!("User:{name}")),
            Self::Anonymous => Some("User:ANONYMOUS".to_owned()),
            Self::Unknown | Self::Iam => None,
        }
    }
}

/// Where each part of the connection was set. `None` for one that was not.
#[derive(Clone, Debug, Default)]
pub struct ConnectionSources {
    pub bootstrap: Option<Location>,
    pub security_protocol: Option<Location>,
    pub sasl_mechanism: Option<Location>,
    /// Of the user name, or else of the client certificate.
    pub principal: Option<Location>,
}
