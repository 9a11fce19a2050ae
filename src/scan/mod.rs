//! Runs a scan: reads the bundles a few packages at a time, and judges each.

mod package;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::limits;
use crate::model::{Bundle, Input, PolicyRule, Profile};
use crate::needs::{Creations, Needs, Sources};
use crate::report::{Failure, Report};
use crate::rules::{Cluster, Rule, Settings};
use crate::source::code::{self, Purpose};
use crate::source::{Entry, Group, Part, Plan, ReadOptions, Reader};
use crate::yaml::FilePool;

/// Small packages are read together, so that every core has work and memory still follows the largest package.
const BATCH_BUNDLES: usize = 16;

/// A scan's targets and settings.
#[derive(Clone)]
pub struct Scan {
    pub(crate) targets: Vec<String>,
    pub(crate) previous: Option<String>,
    /// When empty, every rule of the profiles.
    pub(crate) selected: Vec<&'static Rule>,
    pub(crate) ignored: Vec<&'static Rule>,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) cluster: Cluster,
    pub(crate) read: ReadOptions,
    pub(crate) needs: Vec<PathBuf>,
    pub(crate) creates: Vec<PathBuf>,
    pub(crate) account: Option<String>,
    pub(crate) reports_unused: bool,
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
            cluster: Cluster::default(),
            read: ReadOptions::default(),
            needs: Vec::new(),
            creates: Vec::new(),
            account: None,
            reports_unused: false,
            progress: ProgressBar::hidden(),
        }
    }

    /// Names the predecessor, for an image or a bundle that has no siblings beside it.
    #[must_use]
    pub fn previous(self, target: impl Into<String>) -> Self {
        Self { previous: Some(target.into()), ..self }
    }

    /// Checks every target. One that cannot be read becomes a failure in the report.
    pub fn run(&self) -> Report {
        let reader = Reader::new(self.read.clone());
        let mut plan = Plan::of(&self.targets);
        plan.add_siblings();
        let mut report = Report::new(std::mem::take(&mut plan.failures));
        let previous =
            self.previous.as_ref().map_or_else(Vec::new, |target| load_all(target, &reader, &mut report.failures));
        let previous: Vec<_> = previous.iter().map(Bundle::read).collect();
        let judged = plan.judged().count();
        self.progress.set_length(judged as u64);
        let settings = self.settings(&mut report.failures);
        let run = Run { scan: self, settings, reader, previous: &previous, is_single: judged == 1 };
        for batch in batches(&plan.groups) {
            let reports: Vec<_> = batch.par_iter().map(|group| run.check_group(group)).collect();
            reports.into_iter().for_each(|part| report.append(part));
        }
        self.progress.finish_and_clear();
        report
    }

    fn settings(&self, failures: &mut Vec<Failure>) -> Settings {
        let mut read = |paths: &[PathBuf], purpose| {
            let mut sources = Sources::default();
            let errors = paths
                .iter()
                .filter_map(|path| Some(Failure::new(path.display(), code::read(path, purpose, &mut sources).err()?)));
            failures.extend(errors);
            (!paths.is_empty()).then_some(sources)
        };
        Settings {
            needs: read(&self.needs, Purpose::Needs).as_ref().map(Needs::gather),
            creations: read(&self.creates, Purpose::Creates).map(Creations::gather),
            account: self.account.clone(),
            reports_unused: self.reports_unused,
            cluster: self.cluster,
        }
    }
}

/// Every bundle of one target.
pub(crate) fn load_all(target: &str, reader: &Reader, failures: &mut Vec<Failure>) -> Vec<Input> {
    let (mut plan, pool) = (Plan::of(&[target.to_owned()]), FilePool::default());
    failures.append(&mut plan.failures);
    plan.judged()
        .filter_map(|entry| load(entry, &pool, reader).map_err(|failure| failures.push(failure)).ok())
        .collect()
}

fn load(entry: &Entry, pool: &FilePool, reader: &Reader) -> Result<Input, Failure> {
    let loaded = isolated(|| {
        let input = reader.load(&entry.origin, pool)?;
        let combinations =
            Bundle::read(&input).written_rules().map(PolicyRule::combinations).fold(0, usize::saturating_add);
        ensure!(
            combinations <= limits::RULE_COMBINATIONS,
            "its RBAC rules are over the limit of {} combinations",
            limits::RULE_COMBINATIONS
        );
        Ok(input)
    });
    loaded.map_err(|error| Failure::new(entry.origin.source(), error))
}

/// A bug that one bundle trips costs only that bundle.
fn isolated<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("olmscan hit a bug of its own; please report it")))
}

fn batches(groups: &[Group]) -> impl Iterator<Item = &[Group]> {
    let mut size = 0;
    groups.split_inclusive(move |group| {
        size += group.entries.len();
        size >= BATCH_BUNDLES && std::mem::take(&mut size) > 0
    })
}

struct Run<'a> {
    scan: &'a Scan,
    settings: Settings,
    reader: Reader,
    previous: &'a [Bundle<'a>],
    is_single: bool,
}

impl Run<'_> {
    fn check_group(&self, group: &Group) -> Report {
        let pool = FilePool::default();
        let loaded: Vec<_> = group.entries.par_iter().map(|entry| load(entry, &pool, &self.reader)).collect();
        let mut report = Report::default();
        let mut inputs = Vec::new();
        for (entry, loaded) in group.entries.iter().zip(loaded) {
            match loaded {
                Ok(input) => inputs.push((entry.part, input)),
                Err(failure) => report.failures.extend((entry.part == Part::Judged).then_some(failure)),
            }
        }
        let folder = group.package_folder(&pool);
        // The bundles in a repository's folder are one package, even where one of them misnames it.
        let shared_name =
            folder.as_ref().filter(|folder| folder.profile().is_some()).map(|folder| folder.name.as_str());
        let bundles: Vec<_> = inputs.par_iter().map(|(part, input)| (*part, Bundle::read(input))).collect();
        let mut packages: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (part, bundle) in &bundles {
            packages.entry(shared_name.unwrap_or(bundle.package)).or_default().push((*part, bundle));
        }
        for (name, members) in packages {
            report.append(self.check_package(name, folder.as_ref(), members));
        }
        report
    }
}
