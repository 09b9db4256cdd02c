//! `delete`: removes exactly the named topics.

use super::{Context, named_topics};
use crate::model::{Exit, InputErrors, Location, Mode, TopicName};

pub async fn run(context: &mut Context, names: &[String]) -> Result<Exit, InputErrors> {
    let settings = &mut context.settings;
    for name in names.iter().filter_map(|name| TopicName::new(name).ok()).filter(TopicName::is_internal) {
        settings.reject(&Location::arguments(), format!("`{name}` is an internal topic, which delete never touches"));
    }
    if settings.mode == Some(Mode::Prod) {
        let message = "prod mode never changes a cluster; delete needs dev or dry-run";
        settings.reject_mode(message);
    }
    let gate = settings.gate_for(named_topics(names))?;
    let outcome = gate.delete(context.control()).await;
    Ok(context.report(&outcome))
}
