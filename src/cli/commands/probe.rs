//! `probe`: asks the `watch` on this host, for a health check in an image with no shell.

use bytes::Bytes;
use hyper::{Request, StatusCode};

use super::Context;
use crate::cli::log;
use crate::model::{ErrorKind, Exit, InputErrors};
use crate::transport::http;
use crate::transport::proxy::Route;

pub const ROUTES: [&str; 3] = ["startup", "ready", "live"];

#[derive(Debug, thiserror::Error)]
enum ProbeError {
    #[error("probe takes one of {}", ROUTES.join(", "))]
    UnknownRoute,
    #[error(transparent)]
    Settings(#[from] InputErrors),
    #[error(transparent)]
    Request(#[from] hyper::http::Error),
    #[error("{url} answered {status}")]
    Unhealthy { url: String, status: StatusCode },
    #[error("{url}: {kind}; is `topic-preflight watch` running?")]
    Unreachable { url: String, kind: ErrorKind },
}

/// Exits 0 or 1 only, as Docker asks of a health check, and leaves the termination log to `watch`.
pub async fn run(context: &Context, route: Option<&str>) -> Exit {
    let Err(error) = ask(context, route).await else { return Exit::Ready };
    log::error(error.to_string().lines().next().unwrap_or_default());
    Exit::Broken
}

async fn ask(context: &Context, route: Option<&str>) -> Result<(), ProbeError> {
    let route = route.unwrap_or(ROUTES[0]);
    if !ROUTES.contains(&route) {
        return Err(ProbeError::UnknownRoute);
    }
    let url = format!("http://{}/{route}", context.settings.watch()?.listen.local_address());
    let request = Request::get(&url).body(Bytes::new())?;
    match http::send(request, &[], &Route::Direct, context.settings.timeouts).await {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(ProbeError::Unhealthy { url, status: response.status() }),
        Err(kind) => Err(ProbeError::Unreachable { url, kind }),
    }
}
