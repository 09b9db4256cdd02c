//! `validate`: reads every setting and file, and prints the contract as understood. It opens no socket.

use super::Run;
use crate::exit::Exit;
use crate::finding::{Finding, Problem};
use crate::mistake::Mistakes;
use crate::outcome::{Outcome, Purpose};

pub fn run(run: &Run, mut mistakes: Mistakes) -> Exit {
    let (contract, caller) = (run.settings.contract(&mut mistakes), run.settings.caller(&mut mistakes));
    if mistakes.count() > 0 {
        return run.refuse(mistakes);
    }
    let findings = caller.trusts_anyone.then(|| Finding::general(Problem::Insecure));
    run.report(&Outcome {
        purpose: Purpose::Validate,
        names: contract.names().cloned().collect(),
        understood: Some(contract.topics.iter().map(ToString::to_string).collect()),
        replica_cap: contract.replica_cap,
        ..run.bare_outcome(findings.into_iter().collect())
    })
}
