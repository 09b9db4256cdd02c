//! The gate's own settings.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tracing::level_filters::LevelFilter;

use super::client::{self, Need};
use super::junit_file::{self, JunitFile};
use super::variables::Variables;
use super::{Environment, Listen, contract_sources, scalar, variable_values};
use crate::check::{ExpectedCluster, Rules, Strictness};
use crate::contract::{Contract, Key};
use crate::gate::{Gate, Options, RetryPolicy};
use crate::kafka::ClientConfig;
use crate::model::{InputErrors, Location, Mode};
use crate::report::Format;
use crate::transport::Timeouts;
use crate::transport::files::{Files, off_thread};

/// The variables, parsed. Reading them touches no file.
///
/// What is public here is needed even to report an error, and falls back to its default. The rest comes out only
/// through a `Result`, so nothing runs on a default that stands in for a wrong value.
#[derive(Clone)]
pub struct Settings {
    /// `None` when the variable is wrong.
    pub mode: Option<Mode>,
    pub output: OutputSettings,
    pub timeouts: Timeouts,
    retry: RetryPolicy,
    rules: Rules,
    watch: WatchSettings,
    replica_cap: Option<usize>,
    at_least: Vec<Key>,
    enforces: bool,
    variables: Arc<Variables>,
    environment: Arc<Environment>,
    errors: InputErrors,
}

#[derive(Clone)]
pub struct OutputSettings {
    pub format: Format,
    pub log: LevelFilter,
    pub log_format: LogFormat,
    pub allows_colour: bool,
    /// Whether a terminal would understand a move of the cursor.
    pub allows_cursor_moves: bool,
    pub termination_log: PathBuf,
    /// The file that GitHub Actions shows as the step's summary.
    pub step_summary: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy)]
pub struct WatchSettings {
    pub listen: Listen,
    pub interval: Duration,
}

impl Settings {
    /// `errors` holds what is already known to be wrong, such as the arguments.
    pub fn read(environment: Environment, started: Instant, mut errors: InputErrors) -> Self {
        let variables = Variables::read(&environment, &mut errors);
        let mode = variables.mode.try_read(&mut errors, variable_values::mode);
        let retry = retry_policy(&variables, &mut errors);
        let rules = rules(&variables, mode, &mut errors);
        let is_dumb_terminal = environment.ambient("TERM") == Some("dumb");
        let output = OutputSettings {
            format: variables.output.read(&mut errors, |text| scalar::word(text, &Format::NAMES)),
            log: variables.log.try_read(&mut errors, variable_values::log_level).unwrap_or(LevelFilter::INFO),
            log_format: variables.log_format.read(&mut errors, variable_values::log_format),
            allows_colour: environment.ambient("NO_COLOR").is_none() && !is_dumb_terminal,
            allows_cursor_moves: !is_dumb_terminal,
            termination_log: variables.termination_log.read(&mut errors, |path| Ok::<_, Infallible>(path.into())),
            step_summary: environment.ambient("GITHUB_STEP_SUMMARY").map(PathBuf::from),
        };
        let watch = WatchSettings {
            listen: variables.listen.read(&mut errors, variable_values::listen),
            interval: variables.watch_interval.read(&mut errors, scalar::positive_duration),
        };
        let is_flag = environment.flag("PREFLIGHT_HTTP_PROXY").is_some();
        variables.http_proxy.try_read(&mut errors, |url| variable_values::http_proxy(url, is_flag));
        let replica_cap = variables.dev_max_replicas.try_read(&mut errors, scalar::count);
        let at_least = variables.at_least.read(&mut errors, variable_values::at_least);
        let enforces = variables.enforce.read(&mut errors, scalar::flag);
        let timeouts = retry.timeouts(started);
        let environment = Arc::new(environment);
        Self {
            mode,
            output,
            timeouts,
            retry,
            rules,
            watch,
            replica_cap,
            at_least,
            enforces,
            variables: Arc::new(variables),
            environment,
            errors,
        }
    }

    /// Adds an error that only the command can see.
    pub fn reject(&mut self, location: &Location, message: impl std::fmt::Display) {
        self.errors.add(location, message);
    }

    /// Adds an error about a mode that does not go with the command.
    pub fn reject_mode(&mut self, message: impl std::fmt::Display) {
        self.errors.add(&self.variables.mode.location, message);
    }

    /// A gate that checks the contract in the variables and files.
    pub fn gate(&self) -> Result<Gate, InputErrors> {
        self.build(self.contract(), Need::Address, self.enforces)
    }

    /// A gate that is only to be shown, and so needs no address.
    pub fn gate_to_validate(&self) -> Result<Gate, InputErrors> {
        self.build(self.contract(), Need::NoAddress, true)
    }

    /// A gate for another command than a check, on the topics that its command line names.
    pub fn gate_for(&self, contract: Result<Contract, InputErrors>) -> Result<Gate, InputErrors> {
        self.build(contract, Need::Address, true)
    }

    /// The contract in the variables and files.
    pub fn contract(&self) -> Result<Contract, InputErrors> {
        let mut contract = contract_sources::read(&self.variables, &self.environment, self.files())?;
        contract.make_lower_bounds(&self.at_least);
        if let Some(cap) = self.replica_cap
            && self.mode != Some(Mode::Prod)
        {
            contract.cap_replicas(cap);
        }
        Ok(contract)
    }

    fn build(&self, contract: Result<Contract, InputErrors>, need: Need, enforces: bool) -> Result<Gate, InputErrors> {
        let mut errors = self.errors();
        let contract = errors.take_all(contract);
        let client_config = errors.take_all(client::read(&self.environment, self.files(), need));
        let (Some(mode), Some(mut contract), Some(client_config)) = (self.mode, contract, client_config) else {
            return Err(errors);
        };
        contract.inferred_ids.clone_from(&client_config.inferred_ids);
        let retry = if enforces { self.retry } else { self.retry.for_report_only() };
        let options = Options { mode, retry, rules: self.rules.clone(), enforces };
        errors.into_result(Gate::new(options, contract, client_config))
    }

    /// Where the JUnit report goes. `None` when none is asked for, or after an error, which is recorded.
    pub fn junit_file(&mut self) -> Option<JunitFile> {
        self.errors.take_all(junit_file::read(&self.variables, &self.environment)).flatten()
    }

    pub fn watch(&self) -> Result<WatchSettings, InputErrors> {
        self.errors().into_result(self.watch)
    }

    pub fn listen_location(&self) -> &Location {
        &self.variables.listen.location
    }

    /// The files and folders that hold the contract.
    pub(super) fn contract_paths(&self) -> impl Iterator<Item = &str> {
        scalar::split_paths(self.variables.topics_file.given().unwrap_or_default())
    }

    /// Reads the connection's files again, as they are now, in the time of one request.
    pub async fn reread_client_config(&self) -> Result<ClientConfig, InputErrors> {
        let files = Timeouts { deadline: None, ..self.timeouts }.files();
        let environment = self.environment.clone();
        off_thread(move || client::read(&environment, files, Need::Address)).await
    }

    pub fn errors(&self) -> InputErrors {
        self.errors.clone()
    }

    fn files(&self) -> Files {
        Files { deadline: self.timeouts.deadline.map(Instant::into_std) }
    }
}

fn retry_policy(variables: &Variables, errors: &mut InputErrors) -> RetryPolicy {
    RetryPolicy {
        timeout: variables.timeout.read(errors, variable_values::timeout),
        request_timeout: variables.request_timeout.read(errors, scalar::positive_duration),
        grace: variables.grace.read(errors, scalar::duration),
        retry_interval: variables.retry_interval.read(errors, scalar::positive_duration),
        strictness: if variables.strict.read(errors, scalar::flag) {
            Strictness::WarningsFail
        } else {
            Strictness::WarningsPass
        },
    }
}

fn rules(variables: &Variables, mode: Option<Mode>, errors: &mut InputErrors) -> Rules {
    let cluster_id = &variables.cluster_id;
    if cluster_id.exact.is_some() && cluster_id.given().is_none() {
        errors.add(&cluster_id.location, "is empty, so it would protect nothing; give the id or unset the variable");
    }
    let id = cluster_id.try_read(errors, |id| Ok::<_, Infallible>(id.to_owned()));
    let warn_only = |text: &str| scalar::items(text).map(variable_values::warn_only).collect::<Result<_, _>>();
    Rules {
        expected_cluster: id.map(|id| ExpectedCluster { id, location: cluster_id.location.clone() }),
        min_brokers: variables.min_brokers.read(errors, scalar::count),
        dials_leaders: variables.dial_leaders.read(errors, scalar::flag),
        awaits_coordinators: mode == Some(Mode::Dev),
        sample_size: Some(variables.sample.read(errors, scalar::count)),
        warn_only: variables.warn_only.read(errors, warn_only),
        owned_prefixes: variables.owns.read(errors, variable_values::owned_prefixes),
    }
}
