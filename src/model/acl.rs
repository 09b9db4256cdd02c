//! Who the gate is to a broker, and what that principal may do.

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
    pub fn from_bits(bits: i32) -> Option<Self> {
        (bits != i32::MIN).then_some(Self(bits))
    }

    pub fn allows(self, operation: Operation) -> bool {
        self.0 & (1 << operation as i32) != 0
    }
}

/// How the gate connects, as far as a report needs to know. It holds no secret.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub principal: Principal,
    /// Whether it uses TLS or a login. Kafka's tools then need a properties file too.
    pub is_secured: bool,
    /// Whether the broker's certificate goes unchecked.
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
