//! The process edge.

fn main() -> std::process::ExitCode {
    topic_preflight::run()
}
