//! `delete` takes exact names, and never in prod mode.

use crate::support::servers::Server;
use crate::support::{dev, gate, main_cluster};

#[test]
fn exactly_the_named_topics_are_gone_when_it_returns() {
    let kafka = main_cluster();
    ["doomed.a", "doomed-a", "doomed.kept"].iter().for_each(|name| kafka.create(name, 2, 3));
    let delete = dev(&kafka.bootstrap, "doomed.kept").args(&["delete", "doomed.a", "doomed.never"]);
    let listed = delete.clone().env("PREFLIGHT_MODE", "dry-run").json().run().exits(0);
    assert_eq!((listed.changes(), kafka.shape("doomed.a")), (vec!["delete doomed.a false".into()], (2, 3)));

    assert_eq!(delete.finds(0, &[]).changes(), ["delete doomed.a true"]);
    for address in kafka.addresses() {
        gate(address, "doomed.a").once().finds(1, &["missing doomed.a"]);
    }
    let left: Vec<_> = kafka.listing().into_keys().filter(|name| name.starts_with("doomed")).collect();
    assert_eq!(left, ["doomed-a", "doomed.kept"]);
    delete.run().exits(0).says("nothing was changed");
}

#[test]
fn it_is_refused_before_any_connection() {
    let server = Server::silent();
    gate(&server.address, "a").args(&["delete", "a"]).finds(2, &["settings"]).says("prod mode never changes");
    for (names, cause) in [
        (&["a", "__consumer_offsets"][..], "internal topic"),
        (&["a*"], "never patterns"),
        (&["--dry-run", "a"], "unexpected"),
        (&[], "needs the exact name"),
    ] {
        dev(&server.address, "a").args(&["delete"]).args(names).finds(2, &["settings"]).says(cause);
    }
    assert_eq!(server.connections(), 0);
}
