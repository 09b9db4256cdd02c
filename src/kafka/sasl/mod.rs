//! The login: SaslHandshake, then as many SaslAuthenticate rounds as the mechanism has.

pub mod scram;

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use kafka_protocol::messages::{SaslAuthenticateRequest, SaslHandshakeRequest};
use kafka_protocol::protocol::StrBytes;

use scram::Scram;

use super::api::{ReadRequest, wire_text};
use super::connection::Connection;
use super::error_code::{self, broker_error};
use super::pending_dial::Progress;
use super::{Credentials, Password, ScramHash};
use crate::auth::{Secret, TokenCache, TokenSource};
use crate::model::{AuthError, ErrorKind, Step};
use crate::text::clipped;
use crate::transport::Timeouts;

/// What Amazon MSK says to a login over its limit on new connections. The error code is that of a wrong password.
const RATE_LIMIT_MESSAGE: &str = "Too many connects";

/// The connection that a login is made on.
struct Channel<'a> {
    connection: &'a mut Connection,
    progress: &'a Progress,
}

impl Channel<'_> {
    async fn read<R: ReadRequest>(&mut self, request: &R) -> Result<R::Reply, ErrorKind> {
        self.progress.during(Step::Request(R::NAME), self.connection.read(request)).await
    }
}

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

    /// `token_timeouts` limits the request for a token, if one is needed.
    pub async fn log_in(
        &self,
        connection: &mut Connection,
        token_timeouts: Timeouts,
        progress: &Progress,
    ) -> Result<(), ErrorKind> {
        let channel = &mut Channel { connection, progress };
        let asked = self.credentials.mechanism();
        let reply = channel.read(&SaslHandshakeRequest::default().with_mechanism(wire_text(asked))).await?;
        match reply.error_code {
            0 => {}
            error_code::ILLEGAL_SASL_STATE => return Err(ErrorKind::WantsNoSasl),
            _ => return Err(ErrorKind::Login(AuthError::Mechanism { asked, offered: mechanisms(&reply.mechanisms) })),
        }
        match &self.credentials {
            Credentials::Plain(Password { user, secret, .. }) => {
                self.send(channel, format!("\0{user}\0{}", secret.expose()), secret).await?;
                Ok(())
            }
            Credentials::Scram(hash, password) => self.scram(channel, *hash, password).await,
            Credentials::Bearer { source, extensions } => {
                self.bearer(channel, source, extensions, token_timeouts).await
            }
        }
    }

    async fn scram(&self, channel: &mut Channel<'_>, hash: ScramHash, password: &Password) -> Result<(), ErrorKind> {
        let unproven = |error: scram::ScramError| ErrorKind::Login(AuthError::Unproven(error.reason()));
        let scram = self.scram.get_or_init(|| Scram::new(hash, password.user.clone(), password.secret.clone()));
        let first = scram.open(&scram::nonce());
        let challenge = self.send(channel, first.message(), &password.secret).await?;
        let (client_proof, server_proof) = scram.answer(&first, &challenge).map_err(unproven)?;
        let last = self.send(channel, client_proof, &password.secret).await?;
        server_proof.check(&last).map_err(unproven)
    }

    async fn bearer(
        &self,
        channel: &mut Channel<'_>,
        source: &TokenSource,
        extensions: &[(String, String)],
        token_timeouts: Timeouts,
    ) -> Result<(), ErrorKind> {
        let token = self.tokens.get(source, token_timeouts).await?;
        let result = self.present(channel, &token, extensions).await;
        if let Err(ErrorKind::Login(_)) = result {
            self.tokens.expire().await;
        }
        result
    }

    async fn present(
        &self,
        channel: &mut Channel<'_>,
        token: &Secret,
        extensions: &[(String, String)],
    ) -> Result<(), ErrorKind> {
        let pairs: String = extensions.iter().map(|(key, value)| format!("{key}={value}\x01")).collect();
        let message = format!("n,,\x01auth=Bearer {}\x01{pairs}\x01", token.expose());
        let objection = self.send(channel, message, token).await?;
        // A rejection has no error code either. Only its bytes tell.
        if objection.is_empty() {
            return Ok(());
        }
        // The broker logs the failure only once it is acknowledged. What it says then adds nothing.
        let _ = self.send(channel, "\x01".to_owned(), token).await;
        Err(self.rejected(clipped(token.censor(&String::from_utf8_lossy(&objection)), 300)))
    }

    /// One round. An error message that repeats `secret` is withheld.
    async fn send(&self, channel: &mut Channel<'_>, message: String, secret: &Secret) -> Result<Bytes, ErrorKind> {
        let reply = channel.read(&SaslAuthenticateRequest::default().with_auth_bytes(message.into())).await?;
        if reply.error_code == 0 {
            return Ok(reply.auth_bytes);
        }
        let message = reply.error_message.as_deref().map(|text| secret.censor(text));
        Err(self.rejected(broker_error(reply.error_code, message).text))
    }

    fn rejected(&self, message: String) -> ErrorKind {
        if message.contains(RATE_LIMIT_MESSAGE) {
            return ErrorKind::RateLimited(message);
        }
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
