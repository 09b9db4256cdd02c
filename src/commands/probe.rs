//! `probe`: asks the `watch` on this host, for a health check in an image with no shell.

use bytes::Bytes;
use hyper::Request;

use super::Run;
use crate::console::Stream;
use crate::escape::printable;
use crate::exit::Exit;
use crate::http;
use crate::mistake::Mistakes;

pub const ROUTES: [&str; 3] = ["startup", "ready", "live"];

/// It exits 0 or 1 only, as Docker asks of a health check, and leaves the termination log to `watch`.
pub async fn run(run: &Run, route: Option<&str>, mistakes: Mistakes) -> Exit {
    let asked = async {
        let route = route.ok_or_else(|| format!("probe takes one of {}", ROUTES.join(", ")))?;
        let url = format!("http://{}/{route}", run.settings.listen.local_address());
        if let Some(mistake) = mistakes.into_vec().first() {
            return Err(mistake.to_string());
        }
        let request = Request::get(&url).body(Bytes::new()).map_err(|error| error.to_string())?;
        match http::send(request, &[], run.limits()).await {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(format!("{url} answered {}", response.status())),
            Err(cause) => Err(format!("{url}: {cause}; is `topic-preflight watch` running?")),
        }
    };
    let Err(why) = asked.await else { return Exit::Ready };
    Stream::Err.print(&format!("{}\n", printable(&why)));
    Exit::Broken
}
