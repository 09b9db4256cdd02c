//! What to do about a problem under an owned prefix.

use super::Hint;
use crate::check::OwnershipProblem;

/// It is never a command, since only a person can tell that a topic's records are not needed.
pub fn hint(problem: &OwnershipProblem) -> Hint {
    match problem {
        OwnershipProblem::Undeclared { .. } => Hint::new(
            "declare it in the contract (`topic-preflight describe NAME` prints its line), or delete it if nothing uses it",
        ),
        OwnershipProblem::NotListed(_) => {
            Hint::new("on a cluster with many topics, raise PREFLIGHT_REQUEST_TIMEOUT; otherwise see the broker's log")
        }
    }
}
