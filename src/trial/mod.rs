//! Runs an operator under its own RBAC against a real API server, and says what it did.
//!
//! Each install mode gets a `stage` of its own. `install` puts there what OLM would, `pod` runs the
//! containers in a `sandbox`, and `exercise` gives the operator work, while `session` reads the
//! audit log.

mod build_info;
mod exercise;
mod image;
mod images;
mod install;
mod keep;
mod log;
mod one_mode;
mod options;
mod pod;
mod redact;
mod sandbox;
mod session;
mod stage;
mod unused;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;

pub use images::Replacement;
pub use options::Options;
pub use sandbox::{keeper, remove_run_folder};

use crate::kube::Object;
use crate::load;
use crate::observed::{Trial, Trials};
use crate::olm::Mode;
use crate::operator::Operator;
use crate::platform::Platform;
use crate::platform::pod_security::Level;
use crate::registry::Registries;
use crate::system::gate::Gate;
use crate::text::and_list;
use crate::yaml::{File, FilePool};
use images::Images;
use one_mode::Attempt;
use sandbox::Sandbox;
use stage::Programs;

/// What all the trials of a run share.
pub struct Bench {
    options: Options,
    programs: Programs,
    /// The files of `--resources`.
    resources: Vec<File>,
    /// A trial that is starved of the processor takes the operator's silence for rest.
    turns: Gate,
    /// An API server keeps two cores busy while it starts, so starts take turns of their own.
    starts: Gate,
    /// So that the images of only a few operators are on disk at a time.
    operators: Gate,
    kept: AtomicUsize,
    sandbox: Sandbox,
}

/// An operator, and how it is to be installed.
pub struct Entrant<'a> {
    pub operator: &'a Operator<'a>,
    pub previous: Option<&'a Operator<'a>>,
    pub platform: Platform,
    pub pod_security: Option<Level>,
    pub namespace: Option<&'a str>,
    /// Those of `--api-versions`.
    pub apis: &'a [String],
}

/// One version, with what it runs.
struct Release<'a> {
    operator: &'a Operator<'a>,
    images: Images,
}

impl Bench {
    /// `jobs` is how many modes may run at once.
    pub fn new(options: &Options, registries: &Registries, jobs: usize) -> Result<Self> {
        let mut resources = Vec::new();
        for path in &options.resources {
            let read = read_resources(path);
            resources.extend(read.with_context(|| format!("--resources {}", path.display()))?);
        }
        let sandbox = Sandbox::new(options.has_sandbox)?;
        // With no sandbox, two runs of an operator would want the same ports.
        let jobs = if options.has_sandbox { jobs } else { 1 };
        Ok(Self {
            options: options.clone(),
            programs: Programs::find(&sandbox, registries)?,
            resources,
            turns: Gate::new(jobs),
            starts: Gate::new((jobs / 2).max(1)),
            operators: Gate::new(jobs),
            kept: AtomicUsize::new(0),
            sandbox,
        })
    }

    /// An error means that the operator could not be tried at all.
    pub fn try_out(&self, entrant: &Entrant, registries: &Registries) -> Result<Trials> {
        let operator = entrant.operator;
        operator.ensure_whole()?;
        ensure!(
            !operator.is_listing(),
            "the catalog holds no deployments, RBAC or CRDs; --pull reads them"
        );
        let modes = self.modes(operator)?;
        self.ensure_images_are_meant(entrant)?;
        let _turn = self.operators.enter(1);
        let fetch = |operator, is_previous| -> Result<Release> {
            let (options, sandbox) = (&self.options, &self.sandbox);
            let images = Images::fetch(operator, is_previous, options, sandbox, registries)?;
            Ok(Release { operator, images })
        };
        let release = fetch(operator, false)?;
        let previous = entrant.previous.map(|previous| fetch(previous, true));
        let previous = previous.transpose().context("--previous")?;
        let keep = keep::folder(&self.options, operator, || {
            self.kept.fetch_add(1, Ordering::Relaxed)
        })?;
        let attempt = Attempt {
            bench: self,
            entrant,
            release: &release,
            previous: previous.as_ref(),
            keep: keep.as_deref(),
        };
        let mut each = run_modes(&attempt, &modes)?;
        pod::crash::compare_modes(&mut each);
        Ok(Trials {
            each,
            lacks_a_mode: modes.len() < operator.modes().len(),
            built_as: release.images.built_as(operator),
        })
    }

    /// A chart or plain manifests have one trial, in no mode.
    fn modes(&self, operator: &Operator) -> Result<Vec<Option<Mode>>> {
        let wanted = &self.options.modes;
        if operator.is_applied_directly() {
            ensure!(
                wanted.is_empty(),
                "only a bundle has the install modes of --mode"
            );
            return Ok(vec![None]);
        }
        let supported = operator.modes();
        ensure!(!supported.is_empty(), "it supports no install mode");
        let mut modes = supported.to_vec();
        modes.retain(|mode| wanted.is_empty() || wanted.contains(mode));
        ensure!(
            !modes.is_empty(),
            "it supports only {}, which --mode leaves out",
            and_list(supported)
        );
        Ok(modes.into_iter().map(Some).collect())
    }

    /// After a slip in a reference, the published image would be tried in place of the user's.
    fn ensure_images_are_meant(&self, entrant: &Entrant) -> Result<()> {
        let operators = itertools::chain([entrant.operator], entrant.previous);
        let containers = operators.flat_map(Operator::containers).collect_vec();
        for given in &self.options.images {
            if let Some(reference) = &given.reference {
                ensure!(
                    containers.iter().any(|one| given.is_for(&one.image)),
                    "--image names {reference}, and the containers run {}",
                    and_list(containers.iter().map(|one| one.image.text()))
                );
            }
        }
        Ok(())
    }
}

fn read_resources(path: &std::path::Path) -> Result<Vec<File>> {
    ensure!(path.exists(), "no such path");
    let files = load::manifests::from_path(path, &FilePool::default())?.manifests;
    files.iter().try_for_each(File::ensure_readable)?;
    for object in Object::all_in(&files) {
        let file = &object.node.file.path;
        ensure!(
            !object.name.is_empty(),
            "a {} in {file} has no name",
            object.kind
        );
    }
    Ok(files)
}

/// Each mode has a thread for as long as it runs, since a jail ends with the thread that made it.
fn run_modes(attempt: &Attempt, modes: &[Option<Mode>]) -> Result<Vec<Trial>> {
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for &mode in modes {
            let turn = attempt.bench.turns.enter(1);
            let start = attempt.bench.starts.enter(1);
            threads.push(scope.spawn(move || {
                let _turn = turn;
                attempt.run(mode, start)
            }));
        }
        let ended = threads.into_iter().map(|thread| thread.join());
        let ended = ended.collect_vec().into_iter();
        ended
            .map(|trial| trial.map_err(|_| anyhow!("olmscan has a bug, and a trial panicked")))
            .collect()
    })
}
