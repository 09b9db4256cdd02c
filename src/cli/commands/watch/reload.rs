//! Reads the contract again when its files change and on SIGHUP, beside the checks.

use tokio::sync::watch::Sender;
use tokio::sync::{Notify, mpsc};

use crate::cli::server::Pages;
use crate::cli::watchdog::Watchdog;
use crate::config::ContractWatcher;
use crate::contract::Contract;
use crate::model::InputErrors;

pub struct Reloader<'a> {
    pub watcher: ContractWatcher,
    pub pages: &'a Sender<Pages>,
    /// What reports say about a failed reload. `None` while the latest reload is good.
    pub note: Sender<Option<String>>,
    /// Takes each good contract to the checks.
    pub contracts: mpsc::Sender<Contract>,
    /// Asks for a check of the contract that is in use.
    pub check_now: &'a Notify,
}

impl Reloader<'_> {
    pub async fn run(mut self, watchdog: &Watchdog) -> ! {
        if let Err(reason) = self.watcher.can_reload() {
            loop {
                watchdog.hang_up().await;
                tracing::info!("SIGHUP: {reason}; checking it now");
                self.check_now.notify_one();
            }
        }
        loop {
            tokio::select! {
                () = watchdog.hang_up() => {}
                () = self.watcher.changed() => {}
            }
            match self.watcher.read().await {
                Some(Ok(contract)) => self.accept(contract).await,
                Some(Err(errors)) => self.reject(errors),
                // The files are being written, and the watcher will see that as a change.
                None => {}
            }
        }
    }

    async fn accept(&self, contract: Contract) {
        self.note.send_replace(None);
        self.pages.send_modify(|pages| pages.process_metrics.has_reload_failed = false);
        // The receiver is gone only when the process is ending.
        let _ = self.contracts.send(contract).await;
    }

    fn reject(&self, errors: InputErrors) {
        let errors = errors.into_vec();
        let mut message = "the contract could not be reloaded, so the old one stays in use".to_owned();
        if let Some(first) = errors.first() {
            message += &format!(": {first}");
        }
        if errors.len() > 1 {
            message += &format!(" (and {} more)", errors.len() - 1);
        }
        tracing::warn!("{message}");
        self.note.send_replace(Some(message));
        self.pages.send_modify(|pages| pages.process_metrics.has_reload_failed = true);
        self.check_now.notify_one();
    }
}
