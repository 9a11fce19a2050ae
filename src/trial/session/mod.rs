//! An operator while it runs: reads its requests, answers its needs, and tells when it is at rest.

mod activity;
mod denials;
mod endings;
mod refused;

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::pod::Pod;
use super::sandbox::Sandbox;
use super::stage::stand_in_api::{self, StandInApi};
use super::stage::{Entry, Progress, Stage, readiness};
use super::{Release, install};
use crate::needs::OwnedRule;
use crate::observed::{Denial, Trial};
use crate::operator::Operator;
use crate::platform::resources;
use crate::rbac::Scope;
use activity::Activity;
use denials::Denials;

const TICK: Duration = Duration::from_millis(10);
/// Long enough to see whether the operator retries a read.
const QUIET_AFTER_DENIAL: Duration = Duration::from_millis(700);
/// client-go lists again within 1.6 s. An operator that takes longer is restarted.
const RETRY_WITHIN: Duration = Duration::from_secs(2);
/// So many requests with nothing new among them are a loop.
const REPEATS_OF_A_LOOP: usize = 30;
const LONGEST_STEP: Duration = Duration::from_secs(90);
const UNTIL_FIRST_REQUEST: Pace = Pace::new(12_000, 45);
/// An operator may first wait for something that is not there, and 30 s is the usual timeout.
const UNTIL_FIRST_WATCH: Pace = Pace::new(35_000, 60);

/// How far the operator has come since it was last started.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Silent,
    Starting,
    Watching,
}

/// How long an operator must be silent to count as at rest.
#[derive(Clone, Copy)]
pub struct Pace {
    /// When it uses no processor either.
    pub idle: Duration,
    /// When it does.
    pub busy: Duration,
}

impl Pace {
    pub const fn new(idle_milliseconds: u64, busy_seconds: u64) -> Self {
        Self {
            idle: Duration::from_millis(idle_milliseconds),
            busy: Duration::from_secs(busy_seconds),
        }
    }
}

pub struct Session<'s> {
    pub stage: &'s Stage,
    pub operator: &'s Operator<'s>,
    pub trial: &'s mut Trial,
    pub activity: Activity,
    /// The step is a resource that was made up from a schema.
    pub is_in_variation: bool,
    /// Why the operator's own container is not running.
    pub down: Option<String>,
    pods: Vec<Pod<'s>>,
    step: String,
    denials: Denials,
    /// The paths of the roles and bindings that the trial has added.
    granted: Vec<String>,
    /// By container, since the last step began or the last need was met.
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
            is_in_variation: false,
            down: None,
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

    /// The next leader would wait for the last one's lease to run out.
    fn release_locks(&self) {
        let api = &self.stage.api;
        let leases = api.list("/apis/coordination.k8s.io/v1/leases", "");
        let mut locks = leases.unwrap_or_default();
        for lease in &mut locks {
            lease["apiVersion"] = "coordination.k8s.io/v1".into();
            lease["kind"] = "Lease".into();
        }
        for mut map in api.list("/api/v1/configmaps", "").unwrap_or_default() {
            let annotations = &map["metadata"]["annotations"];
            if annotations["control-plane.alpha.kubernetes.io/leader"].is_string() {
                map["apiVersion"] = "v1".into();
                map["kind"] = "ConfigMap".into();
                locks.push(map);
            }
        }
        for lock in locks {
            let _ = api.path_of(&lock).and_then(|path| api.delete(&path));
        }
    }

    /// Goes on until `is_met`, or until the operator has been at rest for `pace`, and says which.
    pub fn wait_for(&mut self, pace: Pace, is_met: impl Fn(&Self) -> bool) -> Result<bool> {
        let start = Instant::now();
        while !is_met(self) {
            self.tick()?;
            if self.down.is_some() || start.elapsed() > LONGEST_STEP || self.is_settled(pace)? {
                return Ok(is_met(self));
            }
        }
        Ok(true)
    }

    /// Goes on until nothing new is asked.
    pub fn settle(&mut self, pace: Pace) -> Result<()> {
        self.wait_for(pace, |_| false).map(drop)
    }

    fn is_settled(&mut self, pace: Pace) -> Result<bool> {
        let after_denial = Pace {
            idle: QUIET_AFTER_DENIAL,
            ..pace
        };
        if let Some(time) = self.denials.last_unused_grant() {
            if time.elapsed() > RETRY_WITHIN && self.is_at_rest(after_denial) {
                self.start()?;
            }
            return Ok(false);
        }
        let pace = match self.phase {
            Phase::Silent => UNTIL_FIRST_REQUEST,
            Phase::Starting => UNTIL_FIRST_WATCH,
            Phase::Watching if self.denials.is_any_held() => after_denial,
            Phase::Watching => pace,
        };
        if !self.is_at_rest(pace) {
            return Ok(false);
        }
        // It may be one that only polls.
        self.phase = Phase::Watching;
        let is_settled = !self.denials.is_any_held();
        self.denials.decide_held();
        Ok(is_settled)
    }

    fn is_at_rest(&self, pace: Pace) -> bool {
        let silence = self.activity.last_new.elapsed();
        let is_computing = self.pods.iter().any(|pod| {
            let last_busy = pod.output().last_busy;
            // A long wait must not start again whenever the operator renews its lease.
            let lately = pace.idle.min(QUIET_AFTER_DENIAL);
            last_busy.is_some_and(|time| time.elapsed() < lately)
        });
        let is_working = is_computing || self.activity.is_waiting_for_server();
        let is_looping = self.activity.repeats > REPEATS_OF_A_LOOP;
        silence > pace.idle && (!is_working || is_looping || silence > pace.busy)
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
        let accounts = self.operator.workload_accounts();
        if !accounts.contains(&entry.asked.account.as_str()) {
            return Ok(());
        }
        let own_crd = self.operator.crd(&entry.asked.group, &entry.asked.resource);
        let is_new = self.activity.note(entry, own_crd.is_some());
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
            if let Some(denial) = refused::denial(entry, &self.stage.api, &self.step) {
                self.denials.note_denial(denial, entry, now);
            }
            return Ok(());
        }
        self.denials.note_allowed(entry, is_new);
        if entry.is_write() && !entry.is_routine() && !entry.asked.resource.ends_with("/status") {
            self.denials.note_prompt(now);
            self.follow(entry, is_new)?;
        }
        Ok(())
    }

    /// Does what the rest of a cluster would, after a write of the operator's.
    fn follow(&mut self, write: &Entry, is_new: bool) -> Result<()> {
        if readiness::follow(self.stage, write) {
            self.denials.note_prompt(Instant::now());
            if is_new {
                self.activity.stir();
            }
        }
        if ["secrets", "configmaps"].contains(&write.asked.resource.as_str()) {
            for pod in &mut self.pods {
                if pod.namespace() == write.asked.namespace && pod.may_mount(&write.name) {
                    pod.write_volumes()?;
                }
            }
        }
        Ok(())
    }

    fn grant_what_is_needed(&mut self) -> Result<()> {
        for (denial, home) in self.denials.take_needed(Instant::now()) {
            // The namespace that it asked in may not exist.
            self.grant(&denial, &home, denial.asked.scope())
                .or_else(|_| self.grant(&denial, &home, Scope::Cluster))?;
            self.activity.stir();
        }
        Ok(())
    }

    fn grant(&mut self, denial: &Denial, home: &str, scope: Scope) -> Result<()> {
        let api = &self.stage.api;
        let name = format!("trial-grant-{}", self.granted.len());
        let rules: Vec<_> = denial.missing().map(OwnedRule::view).collect();
        for object in install::bind(&name, scope, &rules, (home, &denial.asked.account)) {
            self.granted.push(api.path_of(&api.create(&object)?)?);
        }
        Ok(())
    }

    /// Returns whether it has added any.
    fn serve_missing_apis(&mut self) -> bool {
        let mut wanted = Vec::new();
        for pod in &self.pods {
            for (api_version, kind) in &pod.output().unserved {
                if self.looked_for.insert((api_version.clone(), kind.clone())) {
                    wanted.extend(StandInApi::of_kind(api_version, kind, self.operator));
                }
            }
        }
        wanted.retain(|api| {
            // To serve one would send the operator down the path for another platform.
            let mut of_group = resources::in_group(&api.group).iter();
            let is_foreign = !self.stage.platform.is_openshift()
                && of_group.any(|resource| resource.is_openshift);
            if is_foreign {
                let note = format!("OpenShift's {}, which --platform openshift adds", api.kind);
                self.trial.left_out.insert(note);
            }
            !is_foreign
        });
        stand_in_api::serve(&self.stage.api, &wanted);
        !wanted.is_empty()
    }

    pub fn granted(&self) -> Vec<String> {
        self.granted.clone()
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
        self.trial.denials = self.denials.finish();
        let mut logs = vec![("requests.jsonl".to_owned(), self.activity.journal)];
        for pod in &self.pods {
            logs.push((format!("{}.log", pod.workload), pod.output().log.text()));
        }
        logs
    }
}
