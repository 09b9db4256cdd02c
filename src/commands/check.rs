//! `check`: the gate.

use super::Run;
use crate::contract::Contract;
use crate::exit::Exit;
use crate::gate::{self, Mender, Observer};
use crate::kafka::{Reader, Validator, Writer};
use crate::mistake::Mistakes;
use crate::mode::Permit;
use crate::outcome::Outcome;

pub async fn run(run: &Run, mut mistakes: Mistakes) -> Exit {
    let (contract, endpoint) = (run.settings.contract(&mut mistakes), run.settings.endpoint(&mut mistakes));
    if mistakes.count() > 0 {
        return run.refuse(mistakes);
    }
    let reader = Reader::new(endpoint, run.limits());
    run.report(&pass_gate(run, &contract, &reader).await)
}

async fn pass_gate(run: &Run, contract: &Contract, reader: &Reader) -> Outcome {
    let observer = Observer { reader, contract, rules: &run.settings.rules };
    let mut changes = Vec::new();
    let mut ending = match run.permit() {
        Permit::ReadOnly => run.wait(async || observer.look().await).await,
        Permit::Validate(permit) => {
            let validator = Validator::new(reader, permit);
            let attempt = async || {
                let (look, judged) = gate::rehearse(&observer, &validator).await;
                changes = judged;
                look
            };
            run.wait(attempt).await
        }
        Permit::Write(permit) => {
            let mut mender = Mender::new(contract, Writer::new(reader, permit));
            let ending = run.wait(async || mender.attempt(async || observer.look().await).await).await;
            changes = mender.into_changes();
            ending
        }
    };
    // An optional topic that is missing must not cost every start a listing of the cluster.
    let fails = ending.look.findings.iter().any(|finding| finding.blocks(run.settings.policy.strictness));
    if let Some(cluster) = ending.look.cluster.as_ref().filter(|_| fails && ending.signal.is_none()) {
        tokio::select! {
            () = observer.suggest(cluster, &mut ending.look.findings) => {}
            exit = run.watchdog.signal() => ending.signal = Some(exit),
        }
    }
    Outcome { changes, ..run.outcome(contract, reader, ending) }
}
