//! The login: SaslHandshake, then as many SaslAuthenticate rounds as the mechanism has.

pub mod scram;

use std::rc::Rc;

use bytes::Bytes;
use kafka_protocol::messages::{SaslAuthenticateRequest, SaslHandshakeRequest};

pub use scram::Scram;

use super::connection::Connection;
use super::{broker_error, code, wire_text};
use crate::auth::{Secret, Tokens};
use crate::model::{AuthError, CredentialSlip, ErrorKind};
use crate::text::clipped;
use crate::transport::Timeouts;

pub struct Login {
    pub method: Method,
    pub doubt: Option<CredentialSlip>,
}

pub enum Method {
    Plain {
        user: String,
        password: Secret,
    },
    Scram(Box<Scram>),
    /// MSK takes its IAM tokens this way too.
    Bearer {
        tokens: Rc<Tokens>,
        extensions: Vec<(String, String)>,
    },
}

impl Login {
    fn mechanism(&self) -> &'static str {
        match &self.method {
            Method::Plain { .. } => "PLAIN",
            Method::Scram(scram) => scram.mechanism(),
            Method::Bearer { .. } => "OAUTHBEARER",
        }
    }

    pub(super) async fn perform(&self, connection: &mut Connection, timeouts: Timeouts) -> Result<(), ErrorKind> {
        let asked = self.mechanism();
        let reply =
            connection.call(&SaslHandshakeRequest::default().with_mechanism(wire_text(asked)), timeouts).await?;
        match reply.error_code {
            0 => {}
            code::ILLEGAL_SASL_STATE => return Err(ErrorKind::WantsNoSasl),
            _ => return Err(ErrorKind::Login(AuthError::Mechanism { asked, offered: mechanisms(&reply.mechanisms) })),
        }
        let mut rounds = Rounds { login: self, connection, timeouts };
        match &self.method {
            Method::Plain { user, password } => {
                rounds.send(format!("\0{user}\0{}", password.expose()), password).await.map(drop)
            }
            Method::Scram(scram) => {
                let unproven = |why| ErrorKind::Login(AuthError::Unproven(why));
                let opening = scram.open(&scram::nonce());
                let challenge = rounds.send(opening.message(), &scram.password).await?;
                let (proof, expectation) = scram.answer(&opening, &challenge).map_err(unproven)?;
                expectation.check(&rounds.send(proof, &scram.password).await?).map_err(unproven)
            }
            Method::Bearer { tokens, extensions } => {
                let presented = rounds.present(&tokens.get(timeouts).await?, extensions).await;
                if let Err(ErrorKind::Login(_)) = presented {
                    tokens.forget().await;
                }
                presented
            }
        }
    }
}

/// A broker's list, cut to a size that a message can hold.
pub(super) fn mechanisms(offered: &[kafka_protocol::protocol::StrBytes]) -> Vec<String> {
    offered.iter().take(10).map(|name| clipped(name, 40)).collect()
}

struct Rounds<'a> {
    login: &'a Login,
    connection: &'a mut Connection,
    timeouts: Timeouts,
}

impl Rounds<'_> {
    async fn send(&mut self, message: String, secret: &Secret) -> Result<Bytes, ErrorKind> {
        let request = SaslAuthenticateRequest::default().with_auth_bytes(message.into());
        let reply = self.connection.call(&request, self.timeouts).await?;
        match reply.error_code {
            0 => Ok(reply.auth_bytes),
            error => {
                Err(self
                    .rejected(broker_error(error, reply.error_message.as_deref().map(|text| secret.censor(text))).text))
            }
        }
    }

    async fn present(&mut self, token: &Secret, extensions: &[(String, String)]) -> Result<(), ErrorKind> {
        let pairs: String = extensions.iter().map(|(key, value)| format!("{key}={value}\x01")).collect();
        let objection = self.send(format!("n,,\x01auth=Bearer {}\x01{pairs}\x01", token.expose()), token).await?;
        // A rejection has no error code either. Only its bytes tell.
        if objection.is_empty() {
            return Ok(());
        }
        // The broker logs the failure only once it is acknowledged. What it says then adds nothing.
        let _ = self.send("\x01".to_owned(), token).await;
        Err(self.rejected(clipped(token.censor(&String::from_utf8_lossy(&objection)), 300)))
    }

    fn rejected(&self, message: String) -> ErrorKind {
        ErrorKind::Login(AuthError::Rejected { mechanism: self.login.mechanism(), message, doubt: self.login.doubt })
    }
}
