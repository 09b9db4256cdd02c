//! Runs a report's commands as printed, as a runbook would.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::secured::PASSWORD;
use super::{Ran, output_of, project_file};

impl Ran {
    /// The `command` of each finding that has one, in order and without repeats.
    pub fn commands(&self) -> Vec<String> {
        let mut commands = Vec::new();
        for finding in self.report()["findings"].as_array().unwrap() {
            if let Some(command) = finding["command"].as_str().map(str::to_owned)
                && !commands.contains(&command)
            {
                commands.push(command);
            }
        }
        commands
    }

    /// Runs them in a folder that has Kafka's tools on the path, and an administrator's `admin.properties`.
    #[track_caller]
    pub fn run_commands(&self, count: usize) {
        let commands = self.commands();
        assert_eq!(commands.len(), count, "{self}");
        let folder = tempfile::tempdir().unwrap();
        for tool in ["topics", "configs", "acls", "reassign-partitions"] {
            let path = folder.path().join(format!("kafka-{tool}.sh"));
            std::fs::write(&path, format!("#!/bin/sh\nexec '{}' {tool} \"$@\"\n", project_file("scripts/kafka-tool")))
                .unwrap();
            std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        }
        let admin = format!(
            "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.jaas.config=\
             org.apache.kafka.common.security.plain.PlainLoginModule required username=app password=\"{PASSWORD}\";"
        );
        std::fs::write(folder.path().join("admin.properties"), admin).unwrap();
        let path = format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap());
        for command in commands {
            output_of(Command::new("sh").args(["-c", &command]).env("PATH", &path).current_dir(folder.path()));
        }
    }
}
