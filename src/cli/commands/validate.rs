//! `validate`: reads every setting and file, and prints the contract as understood. It opens no socket.

use super::Run;
use crate::check::{Finding, Problem};
use crate::model::{Exit, InputErrors};
use crate::report::{Outcome, Purpose};

pub fn run(run: &Run, mut errors: InputErrors) -> Exit {
    let (contract, caller) = (run.settings.contract(&mut errors), run.settings.caller(&mut errors));
    if errors.count() > 0 {
        return run.refuse(errors);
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
