//! `probe`: asks the `watch` on this host, for a health check in an image with no shell.

use bytes::Bytes;
use hyper::Request;

use super::Run;
use crate::cli::console::Stream;
use crate::model::{Exit, InputErrors};
use crate::text::printable;
use crate::transport::http;

pub const ROUTES: [&str; 3] = ["startup", "ready", "live"];

/// It exits 0 or 1 only, as Docker asks of a health check, and leaves the termination log to `watch`.
pub async fn run(run: &Run, route: Option<&str>, errors: InputErrors) -> Exit {
    let asked = async {
        let route = route.ok_or_else(|| format!("probe takes one of {}", ROUTES.join(", ")))?;
        let url = format!("http://{}/{route}", run.settings.listen.local_address());
        if let Some(error) = errors.into_vec().first() {
            return Err(error.to_string());
        }
        let request = Request::get(&url).body(Bytes::new()).map_err(|error| error.to_string())?;
        match http::send(request, &[], run.timeouts()).await {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(format!("{url} answered {}", response.status())),
            Err(cause) => Err(format!("{url}: {cause}; is `topic-preflight watch` running?")),
        }
    };
    let Err(why) = asked.await else { return Exit::Ready };
    Stream::Err.print(&format!("{}\n", printable(&why)));
    Exit::Broken
}
