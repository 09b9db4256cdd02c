//! Help and completions: they come from the table of settings, and the manual agrees with them.

use crate::support::{Gate, file_with, project_file};

const COMMANDS: [&str; 9] =
    ["check", "watch", "probe", "validate", "describe", "audit", "smoke", "delete", "completions"];

fn help(words: &[&str]) -> String {
    Gate::bare().args(words).run().exits(0).stdout
}

#[test]
fn the_first_page_is_short_and_leads_with_examples() {
    let page = help(&["--help"]);
    assert!(page.lines().count() <= 50 && page.lines().all(|line| line.len() <= 100), "{page}");
    assert_eq!(page.lines().nth(2), Some("Examples:"));
    insta::assert_snapshot!(page.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    for words in [&["-h"][..], &["help"], &["help", "me"], &["chekc", "--help"], &["--no-such", "-h", "--", "true"]] {
        assert_eq!(help(words), page, "{words:?}");
    }
    for flag in ["--version", "-V"] {
        assert_eq!(help(&[flag]), format!("topic-preflight {}\n", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn each_command_has_a_page_of_its_own() {
    for command in COMMANDS {
        let page = help(&[command, "--help"]);
        assert!(page.contains(&format!("Usage: topic-preflight {command}")), "{page}");
        assert!(page.contains(&format!("Examples:\n  topic-preflight {command}")), "{page}");
        assert_eq!(page, help(&["help", command]));
    }
    let page = help(&["describe", "--help"]);
    assert!(page.contains("--internal") && page.contains("--bootstrap-server") && !page.contains("--topics"), "{page}");
}

#[test]
fn help_and_the_reference_page_agree_on_every_setting() {
    let help = help(&["watch", "--help"]).split_whitespace().collect::<Vec<_>>().join(" ");
    let page = std::fs::read_to_string(project_file("docs/settings.md")).unwrap().replace('`', "");
    let rows: Vec<_> = page.lines().filter(|line| line.starts_with("| PREFLIGHT_")).collect();
    assert_eq!(rows.len(), help.matches("[PREFLIGHT_").count());
    for row in rows {
        let [_, name, default, meaning, _] = row.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let default = if default.is_empty() { String::new() } else { format!(", default {default}") };
        let (before, _) = help.split_once(&format!(" {meaning} [{name}{default}]")).expect(row);
        let flag = name.replace("PREFLIGHT_", "--").replace('_', "-").to_lowercase();
        assert_eq!(before[before.rfind("--").unwrap()..].split([' ', '[']).next(), Some(&*flag));
    }
}

#[test]
fn help_and_the_security_page_agree_on_every_property() {
    let help = help(&["check", "--help"]);
    let listed = help.split_once("\n  Where ").unwrap().1.split_whitespace().filter(|word| word.starts_with("KAFKA_"));
    let page = std::fs::read_to_string(project_file("docs/security.md")).unwrap();
    let table = page.split("\n\n").find(|block| block.starts_with("| For | Properties")).unwrap();
    let documented =
        table.split('`').skip(1).step_by(2).map(|name| format!("KAFKA_{}", name.to_uppercase().replace('.', "_")));
    assert_eq!(listed.collect::<Vec<_>>(), documented.collect::<Vec<_>>());
}

/// Runs `script` in `shell`, with the completion script's path in `$COMPLETIONS`.
fn in_real_shell(shell: &str, script: &str) -> String {
    let completions = file_with(help(&["completions", shell]));
    let home = tempfile::tempdir().unwrap();
    let gate = Gate::bare().env("COMPLETIONS", &completions).env("HOME", home.path());
    let ran = gate.under(&[shell, "-c", script]).run().exits(0);
    assert_eq!(ran.stderr, "");
    ran.stdout
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let script = r#"
        source "$COMPLETIONS"
        function=$(complete -p topic-preflight | sed 's/.*-F \([^ ]*\).*/\1/')
        offer() {
            COMP_WORDS=(topic-preflight "$@") COMP_CWORD=$#
            "$function" topic-preflight "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[@]}"
        }
        offer desc; offer describe --inte; offer check --mode d; offer --dial-l"#;
    assert_eq!(in_real_shell("bash", script), "describe\n--internal\ndev dry-run\n--dial-leaders\n");
}

#[test]
fn fish_completes_commands_flags_and_values() {
    let script = r#"
        source $COMPLETIONS
        for line in desc 'describe --inte' 'check --mode dr'
            complete -C "topic-preflight $line" | head -n 1 | cut -f 1
        end"#;
    assert_eq!(in_real_shell("fish", script), "describe\n--internal\ndry-run\n");
}

#[test]
fn zsh_completes_commands_flags_and_values() {
    // zsh completes only at a prompt. The function in the gate's place shows the line that was completed.
    let script = r#"
        zmodload zsh/zpty
        zpty inner zsh -f -i
        zpty -w inner 'autoload compinit && compinit -u -D && source $COMPLETIONS'
        zpty -w inner 'topic-preflight() { print "<""ran $*>" }'
        for line in $'desc\t--intern\t' $'check a b --mode dr\t --dial\t'; do
            zpty -w inner "topic-preflight $line"
            zpty -r inner seen '*<ran *>'
            print -r -- "${seen##*<ran }"
        done
        zpty -d inner"#;
    assert_eq!(in_real_shell("zsh", script), "describe --internal>\ncheck a b --mode dry-run --dial-leaders>\n");
}
