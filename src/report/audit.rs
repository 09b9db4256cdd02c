//! The table that `audit` prints.

use std::collections::BTreeSet;

use super::Topics;
use super::hints::{clients_using, settings_for};
use crate::model::{Attribution, Partitioner};

/// One row for each topic that was sampled, and then what to know of each partitioner that was found.
pub fn table(topics: &Topics) -> String {
    let rows: Vec<_> = topics.names.iter().filter_map(|name| Some((name.as_str(), topics.keys.get(name)?))).collect();
    let Some(widest) = rows.iter().map(|(name, _)| name.len()).max() else { return String::new() };
    let width = widest.max("TOPIC".len());
    let mut text = format!("{:width$}  {:14}  {:>6}  {:>5}", "TOPIC", "PARTITIONER", "KEYS", "SPLIT");
    for partitioner in Partitioner::ALL {
        text += &format!("  {partitioner}");
    }
    let mut found = BTreeSet::new();
    for (name, analysis) in rows {
        let verdict = analysis.attribution.name();
        text +=
            &format!("\n{name:width$}  {:14}  {:6}  {:5}", verdict.unwrap_or("-"), analysis.keys, analysis.split_keys);
        for partitioner in Partitioner::ALL {
            let share = if verdict.is_some() { format!("{}%", analysis.percent(partitioner)) } else { "-".to_owned() };
            text += &format!("  {share:>0$}", partitioner.name().len());
        }
        match &analysis.attribution {
            Attribution::Single { partitioner, .. } => found.extend([*partitioner]),
            Attribution::Mixed { partitioners, .. } => found.extend(partitioners),
            Attribution::TooFewKeys | Attribution::OnePartition | Attribution::Unknown => {}
        }
    }
    text +=
        "\n\nSPLIT counts the keys that are in two partitions. A wrong partitioner is right for some keys by chance.\n";
    for partitioner in found {
        text += &format!(
            "{partitioner}: {}\n  to agree with it: {}\n",
            clients_using(partitioner),
            settings_for(partitioner)
        );
    }
    text + "\n"
}
