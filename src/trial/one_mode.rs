//! One trial, from an empty stage to its record.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::exercise::{self, Examples};
use super::install::{self, Installed, Site};
use super::redact::Redactor;
use super::session::Session;
use super::stage::{Stage, scenery};
use super::{Bench, Entrant, Release, keep, unused};
use crate::kube::Object;
use crate::limits;
use crate::observed::Trial;
use crate::olm::Mode;
use crate::system::gate::Pass;

pub struct Attempt<'t> {
    pub bench: &'t Bench,
    pub entrant: &'t Entrant<'t>,
    pub release: &'t Release<'t>,
    pub previous: Option<&'t Release<'t>>,
    pub keep: Option<&'t Path>,
}

/// Logs, by the name of the file that `--keep` saves them in.
type Logs = Vec<(String, String)>;

impl Attempt<'_> {
    /// What goes wrong with the trial itself makes it inconclusive. `starting` is held until the
    /// API server is ready.
    pub fn run(&self, mode: Option<Mode>, starting: Pass) -> Trial {
        let start = Instant::now();
        let operator = self.release.operator;
        let site = Site::choose(self.entrant, mode);
        let mut trial = site.new_trial();
        let mut logs = Logs::new();
        let stage = Stage::start(&self.bench.sandbox, &self.bench.programs, site.platform);
        drop(starting);
        let mut outcome = stage.and_then(|stage| {
            log::info!("the API server is ready");
            let outcome = self.on_stage(&stage, &site, &mut trial, &mut logs);
            logs.push(("control-plane.log".to_owned(), stage.log()));
            // Whatever else failed, this would be why.
            stage.ensure_running().and(outcome)
        });

        let given = Object::all_in(&self.bench.resources);
        let releases = itertools::chain([self.release], self.previous);
        let shipped = releases.flat_map(|release| &release.operator.objects);
        let redactor = Redactor::of(shipped.copied().chain(given));
        if let Some(folder) = self.keep {
            let saved = keep::save(folder, mode, &logs, &redactor).context("--keep");
            outcome = outcome.and(saved);
        }
        if let Err(error) = outcome {
            trial.doubt = Some(format!("{error:#}"));
        }
        trial.doubt = trial.doubt.or(self.release.images.doubt.clone());
        redactor.clean(&mut trial);
        trial.unused = unused::grants(operator, &trial.install(site.platform), &trial);
        trial.seconds = start.elapsed().as_secs_f64();
        trial
    }

    fn on_stage(
        &self,
        stage: &Stage,
        site: &Site,
        trial: &mut Trial,
        logs: &mut Logs,
    ) -> Result<()> {
        let operator = self.release.operator;
        let deadline = Instant::now() + limits::TRIAL_TIME + self.bench.options.budget;
        scenery::set_up(stage, operator)?;
        log::info!("the stand-ins are in place");
        let mut start = "at the start";
        if let Some(previous) = self.previous
            && site
                .mode
                .is_none_or(|mode| previous.operator.supports(mode))
        {
            self.run_previous(previous, stage, site, deadline, logs)
                .context("--previous")?;
            start = "after the upgrade";
        } else if self.previous.is_some() {
            let note = "the upgrade: the previous version does not support this mode";
            trial.left_out.insert(note.to_owned());
        }

        let mut examples = Examples::of(operator, &self.bench.resources, trial);
        let installed = install::install(stage, self.release, site, &examples, trial)?;
        log::info!("{} is installed", operator.input.source);
        let mut session = self.session(stage, self.release, &installed, deadline, trial)?;
        let budget = self.bench.options.budget;
        let outcome = exercise::in_full(&mut session, site, &mut examples, start, budget);
        logs.extend(session.finish());
        outcome
    }

    /// It is given its examples and is stopped, and its objects stay. Its own faults are not this
    /// version's.
    fn run_previous(
        &self,
        previous: &Release,
        stage: &Stage,
        site: &Site,
        deadline: Instant,
        logs: &mut Logs,
    ) -> Result<()> {
        let mut unreported = site.new_trial();
        let mut examples = Examples::of(previous.operator, &self.bench.resources, &mut unreported);
        let installed = install::install(stage, previous, site, &examples, &mut unreported)?;
        let mut session = self.session(stage, previous, &installed, deadline, &mut unreported)?;
        let outcome = exercise::until_created(&mut session, site, &mut examples, "at the start")
            .and_then(|()| exercise::ensure_some_work(&session, &examples));
        let granted = session.granted().to_vec();
        for (name, text) in session.finish() {
            logs.push((format!("previous-{name}"), text));
        }
        outcome?;
        for path in installed.replaced_on_upgrade.iter().chain(&granted).rev() {
            match stage.api.delete(&format!(
                "{path}?gracePeriodSeconds=0&propagationPolicy=Background"
            )) {
                Err(error) if !error.is_not_found() => return Err(error.into()),
                _ => {}
            }
        }
        // What it asked last is not the next version's.
        while stage.audit.try_recv().is_ok() {}
        Ok(())
    }

    fn session<'s>(
        &'s self,
        stage: &'s Stage,
        release: &'s Release<'s>,
        installed: &Installed,
        deadline: Instant,
        trial: &'s mut Trial,
    ) -> Result<Session<'s>> {
        let sandbox = &self.bench.sandbox;
        Session::new(stage, sandbox, release, &installed.pods, deadline, trial)
    }
}
