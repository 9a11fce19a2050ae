//! An operator while it runs: reads its requests, answers its needs, and tells when it is at rest.

mod activity;
mod answers;
mod denials;
mod endings;
mod refused;
mod rest;
mod self_granted;

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

pub use rest::Pace;

use super::Release;
use super::pod::Pod;
use super::sandbox::Sandbox;
use super::stage::{Entry, Progress, Stage};
use crate::observed::{Asked, Trial};
use crate::operator::Operator;
use crate::platform::resources;
use activity::Activity;
use denials::Denials;
use rest::Phase;

const TICK: Duration = Duration::from_millis(10);

pub struct Session<'s> {
    pub stage: &'s Stage,
    pub operator: &'s Operator<'s>,
    pub trial: &'s mut Trial,
    pub activity: Activity,
    /// It has been given a field, a resource or a Secret that the trial made up.
    pub has_made_up_input: bool,
    /// Why the operator's own container is not running.
    pub down: Option<String>,
    /// Those that its workloads run as.
    accounts: Vec<&'s str>,
    pods: Vec<Pod<'s>>,
    step: String,
    denials: Denials,
    /// The paths of the roles and bindings that the trial has added.
    granted: Vec<String>,
    /// By container, since the last step began or an API was added.
    endings: HashMap<String, usize>,
    looked_for: BTreeSet<(String, String)>,
    /// Each `GROUP/VERSION` that it asked discovery about in vain.
    sought: BTreeSet<String>,
    phase: Phase,
    deadline: Instant,
}

impl<'s> Session<'s> {
    pub fn new(
        stage: &'s Stage,
        sandbox: &'s Sandbox,
        release: &'s Release<'s>,
        stored_pods: &[Value],
        deadline: Instant,
        trial: &'s mut Trial,
    ) -> Result<Self> {
        let mut pods = Vec::new();
        for stored in stored_pods {
            let mut pod = Pod::new(stage, sandbox, release, stored.clone())?;
            trial.left_out.append(&mut pod.left_out);
            if pod.members.iter().any(|member| !member.is_init) {
                pods.push(pod);
            }
        }
        stage.set_endpoints(pods.iter().map(Pod::endpoint).collect());
        Ok(Self {
            stage,
            operator: release.operator,
            trial,
            activity: Activity::new(),
            has_made_up_input: false,
            down: None,
            accounts: release.operator.workload_accounts(),
            pods,
            step: String::new(),
            denials: Denials::new(),
            granted: Vec::new(),
            endings: HashMap::new(),
            looked_for: BTreeSet::new(),
            sought: BTreeSet::new(),
            phase: Phase::Silent,
            deadline,
        })
    }

    /// `step` ends a sentence, as in "when Widget `sample` was created".
    pub fn begin(&mut self, step: String) {
        log::info!("watching what is asked {step}");
        self.activity.begin(&step);
        self.denials.note_prompt(Instant::now());
        self.endings.clear();
        self.step = step;
    }

    /// Starts every pod, afresh if it is running. A start reconciles everything, with no backoff.
    pub fn start(&mut self) -> Result<()> {
        self.pods.iter_mut().for_each(Pod::stop);
        self.read_audit_log(Duration::ZERO)?;
        self.release_locks();
        self.denials.note_restart(Instant::now());
        self.activity.begin(&self.step);
        self.down = None;
        self.phase = Phase::Silent;
        self.pods.iter_mut().try_for_each(Pod::start)
    }

    /// Deals with all that has happened in the next moment.
    pub fn tick(&mut self) -> Result<()> {
        self.read_audit_log(TICK)?;
        self.stage.ensure_running()?;
        ensure!(
            Instant::now() < self.deadline,
            "it ran out of time {}",
            self.step
        );
        ensure!(
            !self.activity.is_over_limit(),
            "the operator is over the limit of {} requests",
            crate::limits::TRIAL_REQUESTS
        );
        if self.serve_missing_apis() {
            self.endings.clear();
            self.start()?;
        }
        self.see_to_endings()?;
        self.grant_what_is_needed()
    }

    fn read_audit_log(&mut self, wait: Duration) -> Result<()> {
        let stage = self.stage;
        let first = stage.audit.recv_timeout(wait);
        // What comes in meanwhile waits, so that a flood cannot keep the trial here.
        let entries = first.into_iter().chain(stage.audit.try_iter().take(1000));
        for entry in entries.collect::<Vec<_>>() {
            self.observe(&entry)?;
        }
        Ok(())
    }

    fn observe(&mut self, entry: &Entry) -> Result<()> {
        if !self.accounts.contains(&entry.asked.account.as_str()) {
            return Ok(());
        }
        let is_new = self.activity.note(entry, self.is_of_own_kind(&entry.asked));
        if entry.progress == Progress::Received {
            return Ok(());
        }
        if entry.is_of_informer {
            self.phase = Phase::Watching;
        } else if self.phase == Phase::Silent {
            self.phase = Phase::Starting;
        }
        self.trial.requests.insert(entry.asked.clone());
        if entry.code == 404
            && let Some(api) = entry.asked.resource.strip_prefix("/apis/")
        {
            self.sought.insert(api.to_owned());
        }
        let now = Instant::now();
        if !entry.asked.allowed {
            ensure!(
                entry.is_unauthorized || !entry.message.is_empty(),
                "this API server does not log why it refused a request; use 1.23 or later"
            );
            if let Some(denial) = refused::denial(entry, &self.stage.api, &self.step) {
                self.denials.note_denial(denial, entry, now);
            }
            return Ok(());
        }
        self.denials.note_allowed(entry, is_new);
        if entry.is_write() && !entry.is_routine() && !entry.asked.resource.ends_with("/status") {
            self.denials.note_prompt(now);
            if is_new {
                let implied = refused::implied_by(entry, &self.stage.api);
                self.trial.implied.extend(implied);
            }
            self.follow(entry, is_new)?;
        }
        Ok(())
    }

    /// Where it ships no CRD, any custom resource may be its own.
    fn is_of_own_kind(&self, asked: &Asked) -> bool {
        if self.operator.crds.is_empty() {
            return resources::is_custom_group(&asked.group);
        }
        let plural = resources::without_subresource(&asked.resource);
        self.operator.crd(&asked.group, plural).is_some()
    }

    pub fn granted(&self) -> &[String] {
        &self.granted
    }

    /// Stops the operator, and returns its logs by the names of their files.
    pub fn finish(mut self) -> Vec<(String, String)> {
        self.pods.iter_mut().for_each(Pod::stop);
        self.stage.set_endpoints(Vec::new());
        let api = &self.stage.api;
        self.sought
            .retain(|name| api.get(&format!("/apis/{name}")).is_err());
        if !self.sought.is_empty() {
            let names = crate::text::and_list(&self.sought);
            let note = format!("{names}, which it looked for; --api-versions adds an API");
            self.trial.left_out.insert(note);
        }
        let mut denials = std::mem::replace(&mut self.denials, Denials::new()).finish();
        self.drop_what_it_granted_itself(&mut denials);
        self.trial.denials = denials;
        let mut logs = vec![("requests.jsonl".to_owned(), self.activity.journal)];
        for pod in &self.pods {
            logs.push((format!("{}.log", pod.workload), pod.output().log.text()));
        }
        logs
    }
}
