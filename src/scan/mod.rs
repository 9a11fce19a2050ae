//! Runs a scan: reads the bundles a few packages at a time, and judges each.

pub(crate) mod config;
pub(crate) mod fix;
mod group;
mod inspect;
mod package;
mod selection;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow, ensure};
use indicatif::ProgressBar;
use itertools::Itertools;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::kube::PolicyRule;
use crate::limits;
use crate::load::code::{self, Purpose};
use crate::load::{Group, Origin, Plan, ReadOptions, Reader};
use crate::needs::{Creations, Needs, Sources};
use crate::operator::{Input, Operator};
use crate::outcome::{Failure, Report};
use crate::platform::Platform;
use crate::registry::Inspector;
use crate::rules::{Profile, Requirement, Rule, Settings};
use crate::system::gate::Gate;
use crate::yaml::FilePool;

pub(crate) use selection::Selection;

/// Bounds memory when many packages are pulled at once.
const BUNDLES_IN_MEMORY: usize = 200;
/// Packages that are worked on at once when most of the time goes in waiting for registries.
const NETWORK_LANES: usize = 12;

/// A scan's targets and settings.
#[derive(Clone)]
pub struct Scan {
    pub(crate) targets: Vec<String>,
    pub(crate) previous: Option<String>,
    /// When empty, every rule of the profiles.
    pub(crate) selected: Vec<&'static Rule>,
    pub(crate) ignored: Vec<&'static Rule>,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) selection: Selection,
    pub(crate) platform: Platform,
    pub(crate) read: ReadOptions,
    pub(crate) pulls: bool,
    pub(crate) inspects_images: bool,
    pub(crate) needs: Vec<PathBuf>,
    pub(crate) creates: Vec<PathBuf>,
    pub(crate) account: Option<String>,
    pub(crate) reports_unused: bool,
    /// For the HTML report.
    pub(crate) keeps_outlines: bool,
    /// With 0, one thread for each core.
    pub(crate) jobs: usize,
    pub(crate) progress: ProgressBar,
}

impl Scan {
    /// A scan of paths and image references with the default rules.
    pub fn new(targets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            targets: targets.into_iter().map(Into::into).collect(),
            previous: None,
            selected: Vec::new(),
            ignored: Vec::new(),
            profiles: Vec::new(),
            selection: Selection::default(),
            platform: Platform::default(),
            read: ReadOptions::default(),
            pulls: false,
            inspects_images: false,
            needs: Vec::new(),
            creates: Vec::new(),
            account: None,
            reports_unused: false,
            keeps_outlines: false,
            jobs: 0,
            progress: ProgressBar::hidden(),
        }
    }

    /// Names the predecessor, for an image or a bundle that has no siblings beside it.
    #[must_use]
    pub fn previous(self, target: impl Into<String>) -> Self {
        Self {
            previous: Some(target.into()),
            ..self
        }
    }

    /// Checks every target. One that cannot be read becomes a failure in the report.
    pub fn run(&self) -> Report {
        let threads = match ThreadPoolBuilder::new().num_threads(self.jobs).build() {
            Ok(threads) => threads,
            Err(error) => return Report::new(vec![Failure::new("olmscan", error)]),
        };
        let reader = Reader::new(self.read.clone());
        self.progress.reset();
        let mut plan =
            threads.install(|| Plan::of(&self.targets, self.read.since.as_deref(), &reader));
        plan.groups.retain(|group| {
            group
                .name
                .as_deref()
                .is_none_or(|name| self.selection.has_package(name))
        });
        let mut report = Report::new(std::mem::take(&mut plan.failures));
        let previous = self.previous.as_ref().map_or_else(Vec::new, |target| {
            load_all(target, &reader, &mut report.failures)
        });
        let previous: Vec<_> = previous.iter().map(Operator::read).collect();
        let unfit = previous
            .iter()
            .filter_map(|bundle| Some((bundle, bundle.ensure_whole().err()?)));
        report
            .failures
            .extend(unfit.map(|(bundle, error)| Failure::new(&bundle.input.source, error)));
        let judged = plan.judged().count();
        self.progress
            .set_length(plan.groups.iter().map(Group::judged_count).sum::<usize>() as u64);
        let settings = threads.install(|| self.settings(&mut report.failures));
        let inspector = Inspector::new(&reader.registries);
        let run = Run {
            scan: self,
            settings,
            reader: &reader,
            inspector,
            threads,
            waiters: OnceLock::new(),
            previous: &previous,
            is_single: judged == 1,
            is_crowded: AtomicBool::new(false),
        };
        run.check_all(&plan.groups)
            .into_iter()
            .for_each(|part| report.append(part));
        self.progress.finish_and_clear();
        report.failures = report
            .failures
            .into_iter()
            .unique_by(|failure| (failure.source.clone(), failure.message.clone()))
            .collect();
        if report.failures.is_empty() {
            let unmet = self
                .selection
                .packages
                .iter()
                .filter(|name| !report.packages.contains_key(*name));
            let unknown = run
                .threads
                .install(|| self.without_unchanged(unmet.collect(), &reader));
            let cause = "the targets have no such package, or none of it is in the chosen channels";
            report
                .failures
                .extend(unknown.into_iter().map(|name| Failure::new(name, cause)));
        }
        if report.packages.is_empty() && report.failures.is_empty() && self.read.since.is_none() {
            report.failures.push(Failure::new(
                self.targets.join(" "),
                "found nothing to check",
            ));
        }
        report
    }

    /// With `--since`, a package may be absent from the report only because nothing in it has changed.
    fn without_unchanged<'n>(
        &self,
        mut names: Vec<&'n String>,
        reader: &Reader,
    ) -> Vec<&'n String> {
        if names.is_empty() || self.read.since.is_none() {
            return names;
        }
        let plan = Plan::of_paths(&self.targets, reader);
        names.retain(|name| {
            plan.groups
                .iter()
                .all(|group| group.name.as_ref() != Some(name))
        });
        let unnamed = plan
            .groups
            .iter()
            .filter(|group| group.name.is_none())
            .flat_map(|group| &group.entries);
        for entry in unnamed {
            if names.is_empty() {
                break;
            }
            let Ok(input) = load(&entry.origin, &FilePool::default(), reader) else {
                continue;
            };
            if let Ok(bundle) = read(&input) {
                names.retain(|name| *name != bundle.package);
            }
        }
        names
    }

    fn settings(&self, failures: &mut Vec<Failure>) -> Settings {
        let mut read = |paths: &[PathBuf], purpose| {
            let mut sources = Sources::default();
            let errors = paths.iter().filter_map(|path| {
                Some(Failure::new(
                    path.display(),
                    code::read(path, purpose, &mut sources).err()?,
                ))
            });
            failures.extend(errors);
            (!paths.is_empty()).then_some(sources)
        };
        Settings {
            needs: read(&self.needs, Purpose::Needs)
                .as_ref()
                .map(Needs::gather),
            creations: read(&self.creates, Purpose::Creates).map(Creations::gather),
            account: self.account.clone(),
            unreadable: Vec::new(),
            given: [
                (Requirement::Needs, !self.needs.is_empty()),
                (Requirement::Creates, !self.creates.is_empty()),
                (Requirement::Registry, self.inspects_images),
                (Requirement::BaseCommit, self.read.since.is_some()),
                (Requirement::UnusedFlag, self.reports_unused),
            ]
            .into_iter()
            .filter(|(_, is_given)| *is_given)
            .map(|(requirement, _)| requirement)
            .collect(),
            platform: self.platform,
        }
    }
}

/// Every bundle that one target is or holds.
pub(crate) fn load_all(target: &str, reader: &Reader, failures: &mut Vec<Failure>) -> Vec<Input> {
    let (mut plan, pool) = (
        Plan::of_targets(&[target.to_owned()], None, reader),
        FilePool::default(),
    );
    failures.append(&mut plan.failures);
    if plan.judged().next().is_none() && failures.is_empty() {
        failures.push(Failure::new(target, "it is a catalog; name one bundle"));
    }
    let inputs = plan.judged().map(|entry| {
        load(&entry.origin, &pool, reader).and_then(|input| read(&input).map(drop).map(|()| input))
    });
    inputs
        .filter_map(|loaded| loaded.map_err(|failure| failures.push(failure)).ok())
        .collect()
}

fn load(origin: &Origin, pool: &FilePool, reader: &Reader) -> Result<Input, Failure> {
    isolated(|| {
        let input = reader.load(origin, pool)?;
        // The text is still in the processor's cache.
        input
            .manifests
            .iter()
            .filter(|_| !matches!(origin, Origin::Listed { .. }))
            .for_each(|file| _ = file.problem());
        Ok(input)
    })
    .map_err(|error| Failure::new(origin.source(), error))
}

fn read(input: &Input) -> Result<Operator<'_>, Failure> {
    let bundle = isolated(|| {
        let bundle = Operator::read(input);
        let combinations = bundle
            .written_rules()
            .map(PolicyRule::combinations)
            .fold(0, usize::saturating_add);
        ensure!(
            combinations <= limits::RULE_COMBINATIONS,
            "its RBAC rules are over the limit of {} combinations",
            limits::RULE_COMBINATIONS
        );
        Ok(bundle)
    });
    bundle.map_err(|error| Failure::new(&input.source, error))
}

/// A bug that one bundle trips costs only that bundle.
fn isolated<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("olmscan hit a bug of its own; please report it")))
}

struct Run<'a> {
    scan: &'a Scan,
    settings: Settings,
    reader: &'a Reader,
    inspector: Inspector<'a>,
    threads: ThreadPool,
    waiters: OnceLock<Option<ThreadPool>>,
    previous: &'a [Operator<'a>],
    is_single: bool,
    /// Every core has a package of its own, which is quicker than sharing one: its memory stays with one thread.
    is_crowded: AtomicBool,
}

impl Run<'_> {
    /// Each lane takes the next group once there is room for it. The reports come back in the groups' order.
    fn check_all(&self, groups: &[Group]) -> Vec<Report> {
        let is_remote =
            self.scan.pulls || self.scan.inspects_images || groups.iter().any(Group::is_remote);
        let lanes = if is_remote {
            NETWORK_LANES
        } else {
            self.threads.current_num_threads()
        };
        let (room, queue) = (
            Gate::new(if is_remote {
                BUNDLES_IN_MEMORY
            } else {
                usize::MAX
            }),
            Mutex::new(groups.iter().enumerate()),
        );
        let next = || {
            queue
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .next()
                .map(|(at, group)| (at, group, room.enter(group.size())))
        };
        let check = |(at, group, _pass)| {
            self.is_crowded
                .store(!is_remote && at + lanes < groups.len(), Relaxed);
            let report = isolated(|| Ok(self.check_group(group)));
            (
                at,
                report
                    .unwrap_or_else(|error| Report::new(vec![Failure::new(group.source(), error)])),
            )
        };
        let reports: Vec<(usize, Report)> = std::thread::scope(|scope| {
            let lanes = (0..lanes.min(groups.len()))
                .map(|_| scope.spawn(|| std::iter::from_fn(next).map(check).collect_vec()))
                .collect_vec();
            lanes
                .into_iter()
                .flat_map(|lane| {
                    lane.join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        reports
            .into_iter()
            .sorted_by_key(|(at, _)| *at)
            .map(|(_, report)| report)
            .collect()
    }

    fn in_parallel<'i, I: Sync, T: Send>(
        &self,
        items: &'i [I],
        work: impl Fn(&'i I) -> T + Sync + Send,
    ) -> Vec<T> {
        self.map_on(false, items, work)
    }

    /// Work that mostly waits runs on threads of its own, so that there are more requests in flight than cores.
    fn map_on<'i, I: Sync, T: Send>(
        &self,
        is_waiting: bool,
        items: &'i [I],
        work: impl Fn(&'i I) -> T + Sync + Send,
    ) -> Vec<T> {
        let threads = 2 * usize::from(self.scan.read.network.settings.concurrency.get());
        let waiters = is_waiting.then(|| {
            self.waiters
                .get_or_init(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())
                .as_ref()
        });
        let pool = waiters.flatten().unwrap_or(&self.threads);
        if items.len() < 2 || !is_waiting && self.is_crowded.load(Relaxed) {
            items.iter().map(work).collect()
        } else {
            pool.install(|| items.par_iter().with_max_len(1).map(work).collect())
        }
    }
}
