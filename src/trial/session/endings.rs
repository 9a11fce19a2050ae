//! What is done about a container that has ended.

use std::time::Duration;

use anyhow::{Result, bail};

use super::Session;
use crate::observed::{Asked, Crash};
use crate::platform::resources;
use crate::trial::pod::Member;
use crate::trial::pod::crash::{self, Circumstances};
use crate::trial::stage::text;

/// Some operators exit on purpose, to start again with what they have just set up.
const ENDINGS_OF_A_CRASH: usize = 3;
/// The audit log comes through another pipe than the news of an ending.
const LAST_REQUESTS_WITHIN: Duration = Duration::from_millis(50);

/// The stage makes these up, or their status.
const IMITATED: [&str; 3] = ["nodes", "pods", "storageclasses"];

impl Session<'_> {
    pub(super) fn see_to_endings(&mut self) -> Result<()> {
        for at in 0..self.pods.len() {
            let pod = &self.pods[at];
            let output = pod.output();
            if let Some(reason) = &output.over_limit {
                bail!("{reason} {}", self.step);
            }
            if let Some(failure) = &output.failure {
                bail!("the sandbox of `{}` failed: {failure}", pod.workload);
            }
            let ending = output.ended.iter().find_map(|(name, status)| {
                let member = pod.members.iter().position(|one| one.name() == name)?;
                (*status != 0 || !pod.members[member].is_init).then_some((member, *status))
            });
            drop(output);
            if let Some((member, status)) = ending {
                return self.see_to(at, member, status);
            }
        }
        Ok(())
    }

    fn see_to(&mut self, pod_at: usize, member_at: usize, status: i32) -> Result<()> {
        std::thread::sleep(LAST_REQUESTS_WITHIN);
        self.read_audit_log(Duration::ZERO)?;
        let pod = &self.pods[pod_at];
        let member = &pod.members[member_at];
        let last_words = crash::last_words(pod.output().log.of(member.name()));
        if self.denials.blame_for_crash(&last_words) {
            self.grant_what_is_needed()?;
            return self.start();
        }
        let key = format!("{} {}", pod.workload, member.name());
        let count = self.endings.entry(key).or_default();
        *count += 1;
        if *count < ENDINGS_OF_A_CRASH {
            return self.start();
        }

        let own = self.operator.own_container().map(|own| own.name());
        let is_own = pod_at == 0 && (member.is_init || own == Some(member.name()));
        let known = Circumstances {
            lacks_its_program: !pod.has_stand_ins && lacks_its_program(member, &last_words),
            has_made_up_input: self.has_made_up_input,
            has_met_stand_ins: pod.has_stand_ins
                || self
                    .trial
                    .requests
                    .iter()
                    .any(|one| self.is_of_stand_in(one)),
        };
        let crash = Crash {
            workload: pod.workload.clone(),
            container: member.name().to_owned(),
            ending: format!("exited with status {status}"),
            step: self.step.clone(),
            excuse: crash::excuse(&last_words, &known),
            log: last_words,
        };
        let account = format!("`{}` {} {}", crash.container, crash.ending, crash.step);
        self.trial.crashes.push(crash);
        if is_own {
            self.down = Some(format!("the container {account}"));
            self.pods[pod_at].stop();
            return Ok(());
        }
        self.trial
            .left_out
            .insert(format!("the container {account}"));
        self.pods[pod_at].members.remove(member_at);
        self.start()
    }

    fn is_of_stand_in(&self, asked: &Asked) -> bool {
        let plural = resources::without_subresource(&asked.resource);
        let is_real = match resources::find(&asked.group, plural) {
            Some(resource) => resource.is_kubernetes && !IMITATED.contains(&plural),
            None => asked.is_url() || self.operator.crd(&asked.group, plural).is_some(),
        };
        !is_real
    }
}

fn lacks_its_program(member: &Member, last_words: &[String]) -> bool {
    let last = last_words.last().map_or("", String::as_str);
    let Some(rest) = last.strip_prefix("bwrap: execvp ") else {
        return false;
    };
    let (word, _cause) = rest.rsplit_once(": ").unwrap_or_default();
    // With a `workingDir`, a relative command is not looked for where the image says.
    let is_placed = word.starts_with('/') || text(&member.spec["workingDir"]).is_empty();
    is_placed && member.image.program(word).is_none()
}
