//! Runs the real binary with an environment of its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::{eventually, output_of};

pub const BINARY: &str = env!("CARGO_BIN_EXE_topic-preflight");

/// With no grace, and limits so wide that a busy machine does not reach them.
pub fn gate(bootstrap: &str, topics: &str) -> Gate {
    let gate = Gate::bare().env("KAFKA_BOOTSTRAP_SERVERS", bootstrap).env("PREFLIGHT_TOPICS", topics);
    gate.env("PREFLIGHT_GRACE", "0").env("PREFLIGHT_TIMEOUT", "120s").env("PREFLIGHT_REQUEST_TIMEOUT", "30s")
}

pub fn dev(bootstrap: &str, topics: &str) -> Gate {
    gate(bootstrap, topics).env("PREFLIGHT_MODE", "dev")
}

#[derive(Clone)]
pub struct Gate {
    wrapper: Vec<OsString>,
    arguments: Vec<OsString>,
    variables: BTreeMap<OsString, OsString>,
}

impl Gate {
    pub fn bare() -> Self {
        let gate = Self { wrapper: Vec::new(), arguments: Vec::new(), variables: BTreeMap::new() };
        // No test may reach a real metadata address.
        gate.env("PATH", std::env::var_os("PATH").unwrap()).env("AWS_EC2_METADATA_DISABLED", "true")
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(name.as_ref().into(), value.as_ref().into());
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.variables.remove(OsStr::new(name));
        self
    }

    pub fn args(mut self, arguments: &[&str]) -> Self {
        self.arguments.extend(arguments.iter().map(Into::into));
        self
    }

    pub fn once(self) -> Self {
        self.env("PREFLIGHT_TIMEOUT", "once")
    }

    pub fn json(self) -> Self {
        self.env("PREFLIGHT_OUTPUT", "json")
    }

    /// Runs `script` in its place, with the gate's command line as `"$@"`.
    pub fn in_shell(self, script: &str) -> Self {
        self.under(&["sh", "-c", script, "sh"])
    }

    /// An allocation past the cap aborts the gate, which no test takes for a documented exit.
    pub fn capped(self, mebibytes: usize) -> Self {
        self.in_shell(&format!("ulimit -d {} && ulimit -t 60 && exec \"$@\"", mebibytes << 10))
    }

    pub fn under(mut self, program: &[&str]) -> Self {
        self.wrapper.splice(..0, program.iter().map(Into::into));
        self
    }

    /// Resolves names from this file alone, in a mount namespace, so that no query leaves the machine.
    pub fn with_hosts(self, hosts: &Path) -> Self {
        const MOUNTS: &str = r#"echo 'hosts: files' >"$HOSTS.nss" && mount --bind "$HOSTS.nss" /etc/nsswitch.conf &&
            mount --bind "$HOSTS" /etc/hosts && exec "$@""#;
        let gate = self.env("HOSTS", hosts).env("RESOLV_MULTI", "on");
        gate.in_shell(MOUNTS).under(&["unshare", "--map-root-user", "--mount"])
    }

    pub fn spawn(&self) -> Running {
        let mut words = self.wrapper.iter().map(OsString::as_os_str).chain([OsStr::new(BINARY)]);
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        let began = Instant::now();
        let child = Command::new(words.next().unwrap())
            .args(words)
            .args(&self.arguments)
            .env_clear()
            .envs(&self.variables)
            .stdin(Stdio::null())
            .stdout(stdout.reopen().unwrap())
            .stderr(stderr.reopen().unwrap())
            .spawn();
        Running { child: child.unwrap(), began, stdout, stderr }
    }

    pub fn run(&self) -> Ran {
        self.spawn().finish()
    }

    /// Runs it with JSON output, and checks the exit code and the findings, each as `code` or `code topic`.
    #[track_caller]
    pub fn finds(&self, code: i32, findings: &[&str]) -> Ran {
        let ran = self.clone().json().run().exits(code);
        assert_eq!(ran.findings(), findings, "{ran}");
        ran
    }

    /// Checks for exactly one settings error, at `place`.
    #[track_caller]
    pub fn refuses(&self, place: &str, cause: &str) -> Ran {
        self.refuses_with(1, place, cause)
    }

    /// Checks for `count` settings errors, the first of them at `place`.
    #[track_caller]
    pub fn refuses_with(&self, count: usize, place: &str, cause: &str) -> Ran {
        let ran = self.finds(2, &vec!["settings"; count]);
        let message = ran.report()["findings"][0]["message"].as_str().unwrap().to_owned();
        assert!(message.starts_with(place) && message.contains(cause), "wanted {place} and `{cause}`: {ran}");
        ran
    }
}

pub struct Running {
    child: Child,
    began: Instant,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

fn text_of(file: &mut NamedTempFile) -> String {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Running {
    /// Returns once the log holds `text`.
    #[track_caller]
    pub fn logs(mut self, text: &str) -> Self {
        eventually(text, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let log = text_of(&mut self.stderr);
            assert!(log.contains(text) || !has_ended, "ended without `{text}`:\n{log}{}", text_of(&mut self.stdout));
            log.contains(text)
        });
        self
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(self, name: &str) -> Self {
        output_of(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]));
        self
    }

    pub fn finish(mut self) -> Ran {
        let mut pause = Duration::from_millis(1);
        let status = loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                break status;
            }
            assert!(self.began.elapsed() < Duration::from_secs(400), "the gate hangs:\n{}", text_of(&mut self.stderr));
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(10));
        };
        let (stdout, stderr) = (text_of(&mut self.stdout), text_of(&mut self.stderr));
        Ran { code: status.code(), stdout, stderr, elapsed: self.began.elapsed() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub struct Ran {
    /// Nothing when a signal killed it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// Looks in standard output alone, so that a progress line cannot stand in for the report.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "`{text}` is not on stdout:\n{self}");
        self
    }

    /// Looks in standard error, without its log lines. Settings errors go there, as do the reports of
    /// the commands whose standard output has another use.
    #[track_caller]
    pub fn says_on_stderr(self, text: &str) -> Self {
        let report: String = self.stderr.split_inclusive('\n').filter(|line| !is_log_line(line)).collect();
        assert!(report.contains(text), "`{text}` is not on stderr:\n{self}");
        self
    }

    /// Looks in the log lines alone.
    #[track_caller]
    pub fn logged(self, text: &str) -> Self {
        let is_logged = self.stderr.lines().any(|line| is_log_line(line) && line.contains(text));
        assert!(is_logged, "`{text}` is not in the log:\n{self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "`{text}` is in:\n{self}");
        self
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{self}"))
    }

    /// Each as `action topic applied`.
    pub fn changes(&self) -> Vec<String> {
        let brief = |one: &Value| format!("{} {} {}", one["action"], one["topic"], one["applied"]).replace('"', "");
        self.report()["changes"].as_array().unwrap().iter().map(brief).collect()
    }

    /// Each as `code` or `code topic`, repeats included.
    pub fn findings(&self) -> Vec<String> {
        let brief = |finding: &Value| match (finding["code"].as_str().unwrap(), finding["topic"].as_str()) {
            (code, Some(topic)) => format!("{code} {topic}"),
            (code, None) => code.to_owned(),
        };
        self.report()["findings"].as_array().unwrap().iter().map(brief).collect()
    }
}

fn is_log_line(line: &str) -> bool {
    ["TRACE ", "DEBUG ", "INFO ", "WARN ", "ERROR "].iter().any(|level| line.starts_with(level))
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit {}\n-- stdout\n{}-- stderr\n{}", self.code.unwrap_or(-1), self.stdout, self.stderr)
    }
}

/// `validate` of these files or folders.
pub fn validate(paths: impl AsRef<OsStr>) -> Gate {
    Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS_FILE", paths)
}
