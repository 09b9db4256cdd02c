//! Notices that the contract's files have changed, and reads them again.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Settings;
use super::contract_files::files_of;
use crate::contract::Contract;
use crate::model::{InputErrors, Location};
use crate::transport::files::off_thread;

const POLL_PAUSE: Duration = Duration::from_millis(500);
/// A pause is at least this many times as long as the poll before it, so that a huge folder stays cheap to watch.
const PAUSE_PER_POLL_TIME: u32 = 10;

/// Why a contract is never read again.
#[derive(Debug, thiserror::Error)]
pub enum NotReloadable {
    #[error("the contract is not in a file, so it cannot change")]
    NoFile,
    #[error("the contract came from a pipe, so it is not read again")]
    Pipe,
}

pub struct ContractWatcher {
    settings: Arc<Settings>,
    /// The files as they were at the latest read, good or bad.
    last_read: Fingerprint,
    came_from_pipe: bool,
}

impl ContractWatcher {
    /// Notes the files as they are now. It blocks, as the first read of the contract does.
    pub fn new(settings: &Settings) -> Self {
        let last_read = Fingerprint::of(settings.contract_paths());
        Self { settings: Arc::new(settings.clone()), came_from_pipe: last_read.pipe.is_some(), last_read }
    }

    pub fn can_reload(&self) -> Result<(), NotReloadable> {
        if self.came_from_pipe {
            return Err(NotReloadable::Pipe);
        }
        if self.settings.contract_paths().next().is_none() {
            return Err(NotReloadable::NoFile);
        }
        Ok(())
    }

    /// Returns once the files differ from those last read, and two polls in a row have found them the same.
    pub async fn changed(&self) {
        let mut previous = self.last_read.clone();
        let mut pause = POLL_PAUSE;
        loop {
            sleep(pause).await;
            let began = Instant::now();
            let current = self.fingerprint().await;
            if current != self.last_read && current == previous {
                return;
            }
            previous = current;
            pause = POLL_PAUSE.max(began.elapsed() * PAUSE_PER_POLL_TIME);
        }
    }

    /// The contract as it is now. `None` if its files changed during the read, which may then have mixed two versions.
    pub async fn read(&mut self) -> Option<Result<Contract, InputErrors>> {
        let before = self.fingerprint().await;
        let result = if let Some(pipe) = &before.pipe {
            let location = Location::file(&pipe.display().to_string());
            Err(InputErrors::one(&location, "is a pipe or a device, and a reload reads only files"))
        } else {
            let settings = self.settings.clone();
            off_thread(move || settings.contract()).await
        };
        if self.fingerprint().await != before {
            return None;
        }
        self.last_read = before;
        Some(result)
    }

    async fn fingerprint(&self) -> Fingerprint {
        let settings = self.settings.clone();
        off_thread(move || Fingerprint::of(settings.contract_paths())).await
    }
}

/// What the file system says about the contract's files. Taking one opens none of them.
#[derive(Clone, Debug, PartialEq)]
struct Fingerprint {
    hash: u64,
    /// One of them that is not a regular file.
    pipe: Option<PathBuf>,
}

impl Fingerprint {
    fn of<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let mut hasher = DefaultHasher::new();
        let mut pipe = None;
        for path in paths {
            let files = match files_of(Path::new(path)) {
                Ok(listing) => listing.files,
                Err(error) => {
                    error.to_string().hash(&mut hasher);
                    continue;
                }
            };
            for file in files {
                file.hash(&mut hasher);
                let Ok(metadata) = file.metadata() else { continue };
                hash_version(&metadata, &mut hasher);
                if !metadata.is_file() {
                    pipe = Some(file);
                }
            }
        }
        Self { hash: hasher.finish(), pipe }
    }
}

/// A writer can keep the size and the modification time. It cannot keep both the inode and the change time.
fn hash_version(metadata: &Metadata, hasher: &mut impl Hasher) {
    [metadata.dev(), metadata.ino(), metadata.size()].hash(hasher);
    [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()].hash(hasher);
}

#[test]
fn only_the_contracts_own_files_change_the_fingerprint() {
    let folder = tempfile::tempdir().unwrap();
    let fingerprint = || Fingerprint::of(folder.path().to_str().into_iter());
    let write = |name: &str| std::fs::write(folder.path().join(name), "orders").unwrap();
    write("a.txt");
    let first = fingerprint();
    write("README.md");
    write(".a.txt.swp");
    std::fs::read(folder.path().join("a.txt")).unwrap();
    assert_eq!(fingerprint(), first);
    write("b.txt");
    assert_ne!(fingerprint(), first);
}
