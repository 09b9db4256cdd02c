//! `smoke`: writes a record through every broker, and reads it back.

use super::Context;
use crate::contract::Contract;
use crate::gate::CLEAN_UP_TIME;
use crate::model::{Capability, Exit, InputErrors, Mode};

pub async fn run(context: &mut Context) -> Result<Exit, InputErrors> {
    let settings = &mut context.settings;
    if let Some(mode @ (Mode::Prod | Mode::DryRun)) = settings.mode {
        let message = format!("{} mode never changes a cluster; smoke writes to one, and needs dev", mode.name());
        settings.reject_mode(message);
    }
    let gate = settings.gate_for(Ok(Contract::default()))?;
    let Some(Capability::Write(token)) = settings.mode.map(Mode::capability) else { return Err(settings.errors()) };
    context.watchdog.allow_after_signal(CLEAN_UP_TIME);
    let outcome = gate.smoke(context.control(), token).await;
    Ok(context.report(&outcome))
}
