//! `check`: the gate.

use super::Run;
use crate::contract::Contract;
use crate::exit::Exit;
use crate::gate::{self, Ending, Observer};
use crate::kafka::Reader;
use crate::mistake::Mistakes;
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
    let attempt = async || observer.look().await;
    let Ending { mut look, mut signal } =
        gate::wait(&run.settings.policy, run.started, run.watchdog.signal(), attempt).await;
    // An optional topic that is missing must not cost every start a listing of the cluster.
    let fails = look.findings.iter().any(|finding| finding.blocks(run.settings.policy.strictness));
    if let Some(cluster) = look.cluster.as_ref().filter(|_| fails && signal.is_none()) {
        tokio::select! {
            () = observer.suggest(cluster, &mut look.findings) => {}
            exit = run.watchdog.signal() => signal = Some(exit),
        }
    }
    run.outcome(contract.topics.iter().map(|topic| topic.name.clone()).collect(), Ending { look, signal })
}
