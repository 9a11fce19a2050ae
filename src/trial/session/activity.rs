//! What the operator has asked, and whether it is still asking anything new.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use serde_json::json;

use crate::observed::Asked;
use crate::trial::stage::{Entry, Health, Progress, text};

const LONGEST_JOURNAL: usize = 64 * crate::limits::MIB as usize;

pub struct Activity {
    /// When it last made a request that was the first of its kind in the step.
    pub last_new: Instant,
    /// Its requests since then. Many show a loop, which never comes to rest.
    pub repeats: usize,
    /// How many of its requests were the first of their kind in the whole trial, but for those that
    /// it makes with no resource to work on.
    pub novelties: usize,
    /// How many distinct requests went beyond its own resources and their status.
    pub other_work: usize,
    /// How many of those it had made when it was first given an example.
    pub other_work_at_start: usize,
    /// What it has said of each of its resources, by plural and name.
    health: HashMap<(String, String), Health>,
    /// Each with its object's name.
    in_step: HashSet<(Asked, String)>,
    ever: HashSet<(Asked, String)>,
    unanswered: HashSet<String>,
    /// The plural and name of each object that it has written, and the kind and name
    /// of each owner.
    named: HashSet<(String, String)>,
    /// A line of JSON for each step and each request.
    pub journal: String,
    lines: usize,
    start: Instant,
}

impl Activity {
    pub fn new() -> Self {
        Self {
            last_new: Instant::now(),
            repeats: 0,
            novelties: 0,
            other_work: 0,
            other_work_at_start: 0,
            health: HashMap::new(),
            in_step: HashSet::new(),
            ever: HashSet::new(),
            unanswered: HashSet::new(),
            named: HashSet::new(),
            journal: String::new(),
            lines: 0,
            start: Instant::now(),
        }
    }

    pub fn begin(&mut self, step: &str) {
        self.write_down(json!({"step": step}));
        self.in_step.clear();
        self.unanswered.clear();
        self.stir();
    }

    pub fn stir(&mut self) {
        self.last_new = Instant::now();
        self.repeats = 0;
    }

    /// Returns whether it is an answer to the first request of its kind in the step. `is_of_own_crd`
    /// is for a request about one of the operator's own kinds, which it is no work to read.
    pub fn note(&mut self, entry: &Entry, is_of_own_crd: bool) -> bool {
        if entry.progress == Progress::Received {
            self.unanswered.insert(entry.id.clone());
            return false;
        }
        self.unanswered.remove(&entry.id);
        let mut line = json!(entry.asked);
        line["name"] = entry.name.as_str().into();
        line["code"] = entry.code.into();
        if !entry.is_success() {
            line["message"] = entry.message.as_str().into();
        }
        self.write_down(line);

        let plural = crate::platform::resources::without_subresource(&entry.asked.resource);
        if !entry.asked.is_read() {
            self.named.insert((plural.to_owned(), entry.name.clone()));
        }
        if is_of_own_crd && entry.is_write() {
            self.note_health(plural, entry);
        }
        for owner in &entry.owners {
            let (kind, name) = (text(&owner["kind"]), text(&owner["name"]));
            self.named.insert((kind.to_owned(), name.to_owned()));
        }
        // Each event has a name of its own.
        let name = if entry.is_routine() { "" } else { &entry.name };
        let key = (entry.asked.clone(), name.to_owned());
        let is_first = self.ever.insert(key.clone());
        let is_lease = entry.asked.resource == "leases";
        let is_looking = entry.asked.is_url() || (is_of_own_crd && entry.asked.is_read());
        if is_first && !entry.is_routine() && !entry.is_of_informer && !is_looking {
            self.novelties += 1;
        }
        let is_other_work = !is_of_own_crd || entry.asked.verb == "create";
        if is_first && is_other_work && !entry.is_routine() && !entry.asked.is_url() {
            self.other_work += 1;
        }
        let is_new = self.in_step.insert(key) && (is_first || !is_lease);
        if is_new {
            self.stir();
        } else {
            self.repeats += 1;
        }
        is_new
    }

    fn note_health(&mut self, plural: &str, write: &Entry) {
        let key = (plural.to_owned(), write.name.clone());
        let known = self.health.entry(key).or_insert(Health::Unstated);
        if write.health.replaces(known) {
            *known = write.health.clone();
        }
    }

    pub fn health_of(&self, plural: &str, name: &str) -> Option<&Health> {
        self.health.get(&(plural.to_owned(), name.to_owned()))
    }

    fn write_down(&mut self, mut line: serde_json::Value) {
        line["ms"] = (self.start.elapsed().as_millis() as u64).into();
        self.lines += 1;
        if self.journal.len() < LONGEST_JOURNAL {
            self.journal += &format!("{line}\n");
        }
    }

    pub fn is_over_limit(&self) -> bool {
        self.lines > crate::limits::TRIAL_REQUESTS
    }

    pub fn is_waiting_for_server(&self) -> bool {
        !self.unanswered.is_empty()
    }

    pub fn has_named(&self, plural_or_kind: &str, name: &str) -> bool {
        let key = (plural_or_kind.to_owned(), name.to_owned());
        self.named.contains(&key)
    }
}
