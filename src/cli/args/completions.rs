//! Completion scripts.

use clap_complete::aot::{Bash, Fish, Zsh, generate};

use super::definition::{self, PROGRAM};

/// `shell` is `bash`, `zsh` or `fish`.
pub fn script(shell: &str) -> String {
    let mut command = definition::command();
    let mut script = Vec::new();
    match shell {
        "zsh" => generate(Zsh, &mut command, PROGRAM, &mut script),
        "fish" => generate(Fish, &mut command, PROGRAM, &mut script),
        _ => generate(Bash, &mut command, PROGRAM, &mut script),
    }
    // For bash, clap_complete spells the dash of the program's name in two ways, and then completes no command's flags.
    String::from_utf8_lossy(&script).replace("topic__subcmd__preflight", "topic__preflight")
}
