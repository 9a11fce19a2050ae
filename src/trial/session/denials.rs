//! Decides which denials stop the operator, and which were only probes.
//!
//! A write or a cache that is refused is a need at once. A plain read is held, and the operator's
//! next moves decide. If it insists, complains, crashes or falls silent, it needs the read. If it
//! goes on to other work, it was a probe. A probe is never granted, since that would send the
//! operator down a path that no user's takes.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::limits;
use crate::observed::{Denial, DenialKind};
use crate::trial::stage::Entry;

/// A probe is repeated whenever something changes. Only a failure is retried with no such prompt,
/// and long after the last.
const RETRIES_THAT_INSIST: u32 = 3;
const AFTER_PROMPT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Held,
    Probe,
    Needed,
    /// It was granted at this time, and has not been asked again.
    Granted(Instant),
    Done,
}

struct Case {
    denial: Denial,
    /// The account's namespace.
    home: String,
    state: State,
    last_tried: Instant,
    /// By the object's name, since to ask for several is not to retry.
    unprompted_tries: HashMap<String, u32>,
    has_gone_on: bool,
}

pub struct Denials {
    cases: Vec<Case>,
    last_prompt: Instant,
}

impl Denials {
    pub fn new() -> Self {
        Self {
            cases: Vec::new(),
            last_prompt: Instant::now(),
        }
    }

    /// Something has changed that gives the operator cause to reconcile.
    pub fn note_prompt(&mut self, now: Instant) {
        self.last_prompt = now;
    }

    pub fn note_denial(&mut self, denial: Denial, entry: &Entry, now: Instant) {
        let known = self.cases.iter_mut().find(|case| {
            case.denial.asked == denial.asked && case.denial.missing().eq(denial.missing())
        });
        let Some(case) = known else {
            let is_read = denial.kind == DenialKind::Access && denial.asked.is_read();
            // A leader that cannot renew works on for some seconds, and then exits.
            let is_own_lease = denial.asked.resource == "leases"
                && denial.asked.verb == "get"
                && denial.asked.namespace == entry.home;
            let may_probe = (is_read && !is_own_lease) || entry.is_dry_run;
            if self.cases.len() < limits::DENIALS {
                self.cases.push(Case {
                    denial,
                    home: entry.home.clone(),
                    state: if may_probe {
                        State::Held
                    } else {
                        State::Needed
                    },
                    last_tried: now,
                    unprompted_tries: [(entry.name.clone(), 1)].into(),
                    has_gone_on: false,
                });
            }
            return;
        };
        if self.last_prompt >= case.last_tried {
            case.unprompted_tries.clear();
        }
        case.last_tried = now;
        let tries = case.unprompted_tries.entry(entry.name.clone()).or_default();
        *tries += 1;
        if *tries > RETRIES_THAT_INSIST && now - self.last_prompt > AFTER_PROMPT {
            case.need();
        }
    }

    /// `is_new` says that the request is the first of its kind in this step.
    pub fn note_allowed(&mut self, entry: &Entry, is_new: bool) {
        let asked = &entry.asked;
        for case in &mut self.cases {
            let denied = &case.denial.asked;
            let is_retry = (&denied.group, &denied.resource, &denied.namespace)
                == (&asked.group, &asked.resource, &asked.namespace)
                && (denied.verb == asked.verb || case.denial.kind == DenialKind::Informer);
            let mut complaint = entry.complaint.iter();
            if is_retry && matches!(case.state, State::Granted(_)) {
                case.state = State::Done;
            } else if complaint.any(|text| text.contains(&format!("\\\"{}\\\"", denied.resource))) {
                case.need();
            } else if is_new && !entry.is_routine() && !asked.is_url() && !entry.health.is_failing()
            {
                case.has_gone_on = true;
            }
        }
    }

    pub fn is_any_held(&self) -> bool {
        self.cases.iter().any(|case| case.state == State::Held)
    }

    /// The operator has come to rest.
    pub fn decide_held(&mut self) {
        for case in &mut self.cases {
            if case.state == State::Held && case.has_gone_on {
                case.state = State::Probe;
            } else if case.state == State::Held {
                case.need();
            }
        }
    }

    /// Returns whether a denial explains a crash with these last words.
    pub fn blame_for_crash(&mut self, last_words: &[String]) -> bool {
        for case in &mut self.cases {
            let resource = &case.denial.asked.resource;
            let mut lines = last_words.iter().rev().take(2);
            let is_named = lines.any(|line| line.contains("orbidden") && line.contains(resource));
            if is_named || (case.state == State::Held && !case.has_gone_on) {
                case.need();
            }
        }
        let mut states = self.cases.iter().map(|case| case.state);
        states.any(|state| matches!(state, State::Needed | State::Granted(_)))
    }

    /// Those that are to be granted now, each with the account's namespace.
    pub fn take_needed(&mut self, now: Instant) -> Vec<(Denial, String)> {
        let mut needed = Vec::new();
        for case in &mut self.cases {
            if case.state == State::Needed {
                // An event that was refused is dropped, and holds nothing up.
                case.state = match case.denial.asked.resource.as_str() {
                    "events" if !case.denial.asked.is_read() => State::Done,
                    _ => State::Granted(now),
                };
                needed.push((case.denial.clone(), case.home.clone()));
            }
        }
        needed
    }

    /// When the latest grant was made that the operator has not used yet.
    pub fn last_unused_grant(&self) -> Option<Instant> {
        let times = self.cases.iter().filter_map(|case| match case.state {
            State::Granted(time) => Some(time),
            _ => None,
        });
        times.max()
    }

    /// The operator starts again, and so will ask for whatever it still wants.
    pub fn note_restart(&mut self, now: Instant) {
        self.note_prompt(now);
        for case in &mut self.cases {
            if matches!(case.state, State::Granted(_)) {
                case.state = State::Done;
            }
        }
    }

    pub fn finish(mut self) -> Vec<Denial> {
        self.decide_held();
        let denials = self.cases.into_iter().map(|case| Denial {
            was_probe: case.state == State::Probe,
            ..case.denial
        });
        denials.collect()
    }
}

impl Case {
    fn need(&mut self) {
        if matches!(self.state, State::Held | State::Probe) {
            self.state = State::Needed;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn get(resource: &str, name: &str) -> Entry {
        let event = json!({
            "verb": "get",
            "user": {"username": "system:serviceaccount:home:demo"},
            "objectRef": {"resource": resource, "name": name, "namespace": "home"},
            "requestURI": "/namespaces/home/",
        });
        Entry::parse(&event.to_string()).unwrap()
    }

    /// It is refused these objects, one each 200 ms, and perhaps asks for something else.
    fn was_probe(resource: &str, names: &[&str], goes_on: bool) -> bool {
        let mut denials = Denials::new();
        let mut now = Instant::now();
        for name in names {
            now += Duration::from_millis(200);
            let entry = get(resource, name);
            let denial = Denial {
                asked: entry.asked.clone(),
                kind: DenialKind::Access,
                needs: Vec::new(),
                message: String::new(),
                step: String::new(),
                was_probe: false,
            };
            denials.note_denial(denial, &entry, now);
        }
        denials.note_allowed(&get("pods", "a"), goes_on);
        denials.finish()[0].was_probe
    }

    #[test]
    fn a_read_is_a_probe_only_if_the_operator_goes_on_and_does_not_insist() {
        assert!(was_probe("secrets", &["a"], true));
        assert!(was_probe("secrets", &["a", "b", "c", "d", "e"], true));
        assert!(!was_probe("secrets", &["a"], false));
        assert!(!was_probe("secrets", &["a"; 5], true));
    }

    #[test]
    fn a_read_of_its_own_lease_is_no_probe() {
        assert!(!was_probe("leases", &["a"], true));
    }
}
