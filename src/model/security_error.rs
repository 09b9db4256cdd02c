//! Why TLS or a login was refused. Nothing here holds a secret.

use std::fmt;

#[derive(Clone, Debug)]
pub enum TlsError {
    UnknownIssuer(String),
    WrongName {
        host: String,
        names: Vec<String>,
    },
    OutOfDate {
        from: String,
        until: String,
    },
    /// The server's certificate breaks a rule that a new one would meet. With what follows "its certificate".
    Unfit(String),
    /// With the alert that the server sent.
    ClientCertificate(String),
    Handshake(String),
}

#[derive(Clone, Debug)]
pub enum AuthError {
    Mechanism {
        asked: &'static str,
        offered: Vec<String>,
    },
    Rejected {
        mechanism: &'static str,
        message: String,
        doubt: Option<CredentialSlip>,
    },
    /// The server did not show that it knows the SCRAM password.
    Unproven(&'static str),
    NoToken(String),
}

/// Something in a credential that is more often a slip than meant. It is mentioned only after a refusal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CredentialSlip {
    EdgeSpace,
    Quotes,
    Backslash,
}

impl fmt::Display for TlsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownIssuer(issuer) => write!(f, "its certificate is not from a trusted CA (issuer: {issuer})"),
            Self::WrongName { host, names } if names.is_empty() => {
                write!(f, "its certificate names no host, so not {host}")
            }
            Self::WrongName { host, names } => write!(f, "its certificate is for {}, not {host}", names.join(", ")),
            Self::OutOfDate { from, until } => {
                write!(f, "its certificate has expired or is not valid yet: it runs from {from} to {until}")
            }
            Self::Unfit(why) => write!(f, "its certificate {why}"),
            Self::ClientCertificate(alert) => {
                write!(f, "it wants a client certificate that it trusts (alert {alert})")
            }
            Self::Handshake(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for TlsError {}

impl fmt::Display for AuthError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mechanism { asked, offered } => write!(f, "this port offers {}, not {asked}", offered.join(", ")),
            Self::Rejected { mechanism, message, .. } => write!(f, "{mechanism} was refused: {message}"),
            Self::Unproven(why) => write!(f, "the server did not prove that it knows the SCRAM password: {why}"),
            Self::NoToken(why) => f.write_str(why),
        }
    }
}
