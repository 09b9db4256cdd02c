//! What reqsign needs from its caller: files, HTTP and hashes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use hyper::{Request, Response, StatusCode};
use reqsign_core::crypto::CryptoProvider;
use reqsign_core::{Context, Error, FileRead, HttpSend, StaticEnv};
use ring::{digest, hmac};

use super::error_code;
use super::tokens::TokenError;
use crate::model::ErrorKind;
use crate::transport::files::FileError;
use crate::transport::proxy::Route;
use crate::transport::{Timeouts, http};

/// Files and HTTP for reqsign, within the gate's limits.
#[derive(Clone, Debug)]
pub struct BoundedIo {
    timeouts: Timeouts,
    route: Route,
    last_result: Arc<Mutex<Option<Result<StatusCode, ErrorKind>>>>,
}

impl BoundedIo {
    pub fn new(timeouts: Timeouts, route: Route) -> Self {
        Self { timeouts, route, last_result: Arc::default() }
    }

    pub fn context(&self, variables: &HashMap<String, String>) -> Context {
        Context::new()
            .with_env(StaticEnv { home_dir: variables.get("HOME").map(PathBuf::from), envs: variables.clone() })
            .with_file_read(self.clone())
            .with_http_send(self.clone())
            .with_crypto(Ring)
    }

    fn record(&self, result: Result<StatusCode, ErrorKind>) {
        *self.last_result.lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    }

    pub fn take_last_result(&self) -> Option<Result<StatusCode, ErrorKind>> {
        self.last_result.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// The reason behind one of reqsign's errors, which hide why a request failed and cite the bodies of replies.
    pub fn explain(&self, error: &Error) -> ErrorKind {
        let message = error.to_string();
        let status = match self.take_last_result() {
            None => return TokenError::Provider(message).into(),
            Some(Err(kind)) => return kind,
            Some(Ok(status)) => status,
        };
        if status.is_success() {
            return TokenError::NoCredentials.into();
        }
        let code = message.split(':').next().and_then(error_code).unwrap_or_default();
        if http::is_busy(status) || code == "Throttling" {
            return ErrorKind::Busy(status.as_u16());
        }
        TokenError::Status { status: status.as_u16(), code: code.to_owned() }.into()
    }
}

impl FileRead for BoundedIo {
    async fn file_read(&self, path: &str) -> Result<Vec<u8>, Error> {
        let error = match self.timeouts.read_text(path.into()).await {
            Ok(text) => return Ok(text.into_bytes()),
            Err(error) => error,
        };
        // reqsign takes any file that it cannot read as an absent one.
        let is_absent = matches!(&error, FileError::Unreadable(error) if error.kind() == std::io::ErrorKind::NotFound);
        let message = error.to_string();
        if !is_absent {
            self.record(Err(TokenError::AwsFile { path: path.to_owned(), error }.into()));
        }
        Err(Error::config_invalid(message))
    }
}

impl HttpSend for BoundedIo {
    async fn http_send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Error> {
        let url = request.uri().clone();
        let mut answer = http::send(request, &[], &self.route, self.timeouts).await;
        if self.route != Route::Direct {
            answer = answer.map_err(|error| self.route.explain(&url, error));
        }
        self.record(answer.as_ref().map(Response::status).map_err(ErrorKind::clone));
        answer.map_err(|cause| Error::unexpected(cause.to_string()))
    }
}

/// reqsign's hashes, from the library that TLS already uses.
#[derive(Debug)]
struct Ring;

impl CryptoProvider for Ring {
    fn sha1(&self, input: &[u8]) -> Result<[u8; 20], Error> {
        to_array(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, input))
    }

    fn sha256(&self, input: &[u8]) -> Result<[u8; 32], Error> {
        to_array(digest::digest(&digest::SHA256, input))
    }

    fn hmac_sha1(&self, key: &[u8], input: &[u8]) -> Result<[u8; 20], Error> {
        to_array(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key), input))
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> Result<[u8; 32], Error> {
        to_array(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), input))
    }
}

fn to_array<const N: usize>(hash: impl AsRef<[u8]>) -> Result<[u8; N], Error> {
    hash.as_ref().try_into().map_err(|_| Error::unexpected("a hash has the wrong length"))
}
