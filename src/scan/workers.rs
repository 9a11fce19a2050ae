//! The threads of a scan. The results never depend on how many there are.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::system::gate::Gate;

/// Bounds memory when many packages are pulled at once.
const BUNDLES_IN_MEMORY: usize = 200;
/// Packages that are worked on at once when most of the time goes in waiting for registries.
const NETWORK_LANES: usize = 12;
/// Each idle thread searches the others for work, so thousands of them never finish.
const MOST_THREADS_PER_CORE: usize = 4;

/// What a piece of work spends its time on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Computing,
    Waiting,
}

pub struct Workers {
    computing: ThreadPool,
    /// More threads than cores, so that many requests are in flight. Most scans never need them.
    waiting: OnceLock<Option<ThreadPool>>,
    waiting_threads: usize,
    /// Every core has a package of its own, which is quicker than sharing one: its memory stays
    /// with one thread.
    is_each_core_busy: AtomicBool,
}

impl Workers {
    /// `requests` is how many may be in flight to one registry.
    pub fn new(jobs: Option<usize>, requests: usize) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = jobs.unwrap_or(cores).min(cores * MOST_THREADS_PER_CORE);
        Ok(Self {
            computing: ThreadPoolBuilder::new().num_threads(threads).build()?,
            waiting: OnceLock::new(),
            // A bundle's images and its operator's are often in two registries.
            waiting_threads: 2 * requests,
            is_each_core_busy: AtomicBool::new(false),
        })
    }

    /// Runs `work`, whose parallel iterators then use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.computing.install(work)
    }

    /// Maps the parts of one package, in order.
    pub fn map<'i, I: Sync, T: Send>(
        &self,
        kind: Work,
        items: &'i [I],
        work: impl Fn(&'i I) -> T + Sync + Send,
    ) -> Vec<T> {
        if items.len() < 2 || (kind == Work::Computing && self.is_each_core_busy.load(Relaxed)) {
            return items.iter().map(work).collect();
        }
        self.pool(kind)
            .install(|| items.par_iter().with_max_len(1).map(work).collect())
    }

    fn pool(&self, kind: Work) -> &ThreadPool {
        if kind == Work::Computing {
            return &self.computing;
        }
        let waiting = self.waiting.get_or_init(|| {
            ThreadPoolBuilder::new()
                .num_threads(self.waiting_threads)
                .build()
                .ok()
        });
        waiting.as_ref().unwrap_or(&self.computing)
    }

    /// Maps whole packages, in order. Each lane takes the next one once there is room for its
    /// `size`.
    pub fn map_packages<I: Sync, T: Send>(
        &self,
        kind: Work,
        items: &[I],
        size: impl Fn(&I) -> usize + Sync,
        work: impl Fn(&I) -> T + Sync,
    ) -> Vec<T> {
        let (lanes, capacity) = match kind {
            Work::Computing => (self.computing.current_num_threads(), usize::MAX),
            Work::Waiting => (NETWORK_LANES, BUNDLES_IN_MEMORY),
        };
        let room = Gate::new(capacity);
        let queue = Mutex::new(items.iter().enumerate());
        let lane = || {
            let mut results = Vec::new();
            loop {
                // The queue stays locked while this waits for room, so a large package is not
                // starved.
                let mut pending = queue.lock();
                let Some((at, item)) = pending.next() else {
                    return results;
                };
                let _pass = room.enter(size(item));
                drop(pending);
                self.is_each_core_busy
                    .store(kind == Work::Computing && at + lanes < items.len(), Relaxed);
                results.push((at, work(item)));
            }
        };
        let results = std::thread::scope(|scope| {
            let threads = (0..lanes.min(items.len()))
                .map(|_| scope.spawn(lane))
                .collect_vec();
            threads
                .into_iter()
                .flat_map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
                .collect_vec()
        });
        results
            .into_iter()
            .sorted_by_key(|(at, _)| *at)
            .map(|(_, result)| result)
            .collect()
    }
}

/// A bug that one bundle trips costs only that bundle.
pub fn isolated<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("olmscan hit a bug of its own; please report it")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_one_item_and_the_rest_keep_their_order() {
        let items = (0..40).collect_vec();
        let results = Workers::new(Some(5000), 1).unwrap().map_packages(
            Work::Computing,
            &items,
            |_| 1,
            |&item| {
                isolated(|| {
                    assert_ne!(item, 7);
                    Ok(item)
                })
                .ok()
            },
        );
        assert_eq!(
            results,
            items
                .iter()
                .map(|&item| (item != 7).then_some(item))
                .collect_vec()
        );
    }
}
