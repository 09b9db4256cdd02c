//! Writes the files that CI systems read: the JUnit report, and GitHub's step summary.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use super::context::Context;
use super::log;
use crate::config::JunitFile;
use crate::report::{Outcome, junit, step_summary};
use crate::text::os_message;

impl Context {
    /// Replaces an earlier JUnit report with one that fails, which stays if the run ends with no verdict.
    ///
    /// A file that cannot be written is a settings error.
    pub fn start_junit_file(&mut self) {
        let Some(file) = self.settings.junit_file() else { return };
        let written = write_file(&file.path, |out| junit::write_failure(out, "no-verdict", "the run gave no verdict"));
        match written {
            Ok(()) => self.junit_file = Some(file),
            Err(error) => {
                self.remove_earlier_report(&file.path);
                self.settings.reject(&file.location, format!("cannot be written: {}", os_message(&error)));
            }
        }
    }

    /// A report that another user wrote may show a pass, and can often be removed though not rewritten.
    fn remove_earlier_report(&self, path: &Path) {
        if self.settings.timeouts.files().text(path).is_ok_and(|text| text.contains("<testsuite")) {
            let _ = fs::remove_file(path);
        }
    }

    pub fn write_junit_report(&self, outcome: &Outcome) {
        self.write_junit_file(|out| junit::write(out, outcome));
    }

    /// Replaces the JUnit report of a pass, when the run has failed after all.
    pub fn write_junit_failure(&self, code: &'static str, message: &str) {
        self.write_junit_file(|out| junit::write_failure(out, code, message));
    }

    /// A failure here never changes the verdict.
    fn write_junit_file(&self, render: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) {
        let Some(JunitFile { path, location }) = &self.junit_file else { return };
        if let Err(error) = write_file(path, render) {
            log::warning(&format!("{location}: the report was not written: {}", os_message(&error)));
        }
    }

    pub fn write_step_summary(&self, outcome: &Outcome) {
        if let Some(path) = &self.settings.output.step_summary
            && let Err(error) = append_step_summary(path, outcome)
        {
            log::warning(&format!("GITHUB_STEP_SUMMARY: the table was not written: {}", os_message(&error)));
        }
    }
}

/// Writes in place, since a file that is mounted into a container cannot be replaced by renaming another.
fn write_file(path: &Path, render: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<()> {
    let mut bytes = Vec::new();
    render(&mut bytes)?;
    if let Some(folder) = path.parent()
        && !folder.exists()
    {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, bytes)
}

fn append_step_summary(path: &Path, outcome: &Outcome) -> io::Result<()> {
    // Opening a pipe could block until the deadline.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("not a regular file"));
    }
    let mut file = OpenOptions::new().append(true).create(true).open(path)?;
    let used = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    let table = step_summary::render(outcome, used).ok_or(io::ErrorKind::FileTooLarge)?;
    file.write_all(table.as_bytes())
}
