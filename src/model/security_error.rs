//! Why TLS or a login failed. Nothing here holds a secret.

#[derive(Clone, Debug, thiserror::Error)]
pub enum TlsError {
    #[error("its certificate is not from a trusted CA (issuer: {0})")]
    UnknownIssuer(String),
    #[error("{}", explain_names(host, names))]
    WrongName { host: String, names: Vec<String> },
    #[error("its certificate has expired or is not valid yet: it runs from {from} to {until}")]
    OutOfDate { from: String, until: String },
    /// The server's certificate breaks a rule that a newly signed one would meet.
    #[error("its certificate {0}")]
    Unfit(String),
    /// Holds the alert that the server sent.
    #[error("it wants a client certificate that it trusts (alert {0})")]
    ClientCertificate(String),
    #[error("{0}")]
    Handshake(String),
}

fn explain_names(host: &str, names: &[String]) -> String {
    if names.is_empty() {
        format!("its certificate names no host, so not {host}")
    } else {
        format!("its certificate is for {}, not {host}", names.join(", "))
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum AuthError {
    #[error("this port offers {}, not {asked}", offered.join(", "))]
    Mechanism { asked: &'static str, offered: Vec<String> },
    #[error("{mechanism} was refused: {message}")]
    Rejected { mechanism: &'static str, message: String, slip: Option<CredentialSlip> },
    #[error("the server did not prove that it knows the SCRAM password: {0}")]
    Unproven(&'static str),
    #[error("{0}")]
    NoToken(String),
    /// Holds the status of the answer to CONNECT.
    #[error("the proxy answered HTTP {0}")]
    ProxyRefused(u16),
}

/// Something in a user name or password that is more often an accident than meant.
///
/// It is mentioned only after a broker has rejected the login.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CredentialSlip {
    EdgeSpace,
    Quotes,
    Backslash,
}
