//! The login: SaslHandshake, then as many SaslAuthenticate rounds as the mechanism has.

pub mod scram;

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use kafka_protocol::messages::{SaslAuthenticateRequest, SaslHandshakeRequest};
use kafka_protocol::protocol::StrBytes;

use scram::Scram;

use super::connection::Connection;
use super::error_code::{self, broker_error};
use super::{Credentials, Password, ScramHash, api::wire_text};
use crate::auth::{Secret, TokenCache, TokenSource};
use crate::model::{AuthError, ErrorKind};
use crate::text::clipped;

/// Credentials, and what all connections share of logging in with them.
pub(super) struct Login {
    credentials: Credentials,
    scram: OnceLock<Scram>,
    tokens: Arc<TokenCache>,
}

impl Login {
    pub fn new(credentials: Credentials, tokens: Arc<TokenCache>) -> Self {
        Self { credentials, scram: OnceLock::new(), tokens }
    }

    pub async fn log_in(&self, connection: &mut Connection) -> Result<(), ErrorKind> {
        let asked = self.credentials.mechanism();
        let reply = connection.read(&SaslHandshakeRequest::default().with_mechanism(wire_text(asked))).await?;
        match reply.error_code {
            0 => {}
            error_code::ILLEGAL_SASL_STATE => return Err(ErrorKind::WantsNoSasl),
            _ => return Err(ErrorKind::Login(AuthError::Mechanism { asked, offered: mechanisms(&reply.mechanisms) })),
        }
        match &self.credentials {
            Credentials::Plain(Password { user, secret, .. }) => {
                self.send(connection, format!("\0{user}\0{}", secret.expose()), secret).await?;
                Ok(())
            }
            Credentials::Scram(hash, password) => self.scram(connection, *hash, password).await,
            Credentials::Bearer { source, extensions } => self.bearer(connection, source, extensions).await,
        }
    }

    async fn scram(&self, connection: &mut Connection, hash: ScramHash, password: &Password) -> Result<(), ErrorKind> {
        let unproven = |error: scram::ScramError| ErrorKind::Login(AuthError::Unproven(error.reason()));
        let scram = self.scram.get_or_init(|| Scram::new(hash, password.user.clone(), password.secret.clone()));
        let first = scram.open(&scram::nonce());
        let challenge = self.send(connection, first.message(), &password.secret).await?;
        let (client_proof, server_proof) = scram.answer(&first, &challenge).map_err(unproven)?;
        let last = self.send(connection, client_proof, &password.secret).await?;
        server_proof.check(&last).map_err(unproven)
    }

    async fn bearer(
        &self,
        connection: &mut Connection,
        source: &TokenSource,
        extensions: &[(String, String)],
    ) -> Result<(), ErrorKind> {
        let token = self.tokens.get(source, connection.timeouts).await?;
        let result = self.present(connection, &token, extensions).await;
        if let Err(ErrorKind::Login(_)) = result {
            self.tokens.expire().await;
        }
        result
    }

    async fn present(
        &self,
        connection: &mut Connection,
        token: &Secret,
        extensions: &[(String, String)],
    ) -> Result<(), ErrorKind> {
        let pairs: String = extensions.iter().map(|(key, value)| format!("{key}={value}\x01")).collect();
        let message = format!("n,,\x01auth=Bearer {}\x01{pairs}\x01", token.expose());
        let objection = self.send(connection, message, token).await?;
        // A rejection has no error code either. Only its bytes tell.
        if objection.is_empty() {
            return Ok(());
        }
        // The broker logs the failure only once it is acknowledged. What it says then adds nothing.
        let _ = self.send(connection, "\x01".to_owned(), token).await;
        Err(self.rejected(clipped(token.censor(&String::from_utf8_lossy(&objection)), 300)))
    }

    /// One round. An error message that repeats `secret` is withheld.
    async fn send(&self, connection: &mut Connection, message: String, secret: &Secret) -> Result<Bytes, ErrorKind> {
        let reply = connection.read(&SaslAuthenticateRequest::default().with_auth_bytes(message.into())).await?;
        if reply.error_code == 0 {
            return Ok(reply.auth_bytes);
        }
        let message = reply.error_message.as_deref().map(|text| secret.censor(text));
        Err(self.rejected(broker_error(reply.error_code, message).text))
    }

    fn rejected(&self, message: String) -> ErrorKind {
        let slip = match &self.credentials {
            Credentials::Plain(password) | Credentials::Scram(_, password) => password.slip,
            Credentials::Bearer { .. } => None,
        };
        ErrorKind::Login(AuthError::Rejected { mechanism: self.credentials.mechanism(), message, slip })
    }
}

/// A broker's list of mechanisms, cut to a size that a message can hold.
pub(super) fn mechanisms(offered: &[StrBytes]) -> Vec<String> {
    offered.iter().take(10).map(|name| clipped(name, 40)).collect()
}
