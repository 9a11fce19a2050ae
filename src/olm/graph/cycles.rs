//! Finds the edges of a channel that lead back to where they start.

use std::collections::HashMap;

use super::{Channel, Entry, Graph};

impl<'a> Graph<'a> {
    /// The cycles of `replaces` and `skips`, each as the entries along it. No two share an entry.
    pub fn cycles<'g>(&'g self, channel: &'g Channel<'a>) -> Vec<Vec<&'g Entry<'a>>> {
        let mut search = Search {
            entries: channel.by_name(),
            visits: HashMap::new(),
        };
        let mut cycles = Vec::new();
        for start in channel.entries.iter().rev() {
            if let Some(cycle) = search.first_cycle_from(start) {
                cycles.push(cycle);
            }
        }
        cycles
    }
}

/// A depth-first search. It keeps its own stack, so that a long channel cannot overflow the
/// thread's.
struct Search<'g, 'a> {
    entries: HashMap<&'a str, &'g Entry<'a>>,
    visits: HashMap<&'a str, Visit>,
}

enum Visit {
    /// An edge that leads here closes a cycle.
    OnPath,
    Finished,
}

/// An entry on the path that is being followed.
struct Step<'g, 'a, Names> {
    entry: &'g Entry<'a>,
    /// The names along the edges that are still to be followed.
    unfollowed: Names,
}

impl<'g, 'a> Search<'g, 'a> {
    fn first_cycle_from(&mut self, start: &'g Entry<'a>) -> Option<Vec<&'g Entry<'a>>> {
        if self.visits.contains_key(start.name.text()) {
            return None;
        }
        let mut path = vec![self.enter(start)];
        while let Some(step) = path.last_mut() {
            let Some(name) = step.unfollowed.next() else {
                self.finish(step.entry);
                path.pop();
                continue;
            };
            let Some(&next) = self.entries.get(name) else {
                continue;
            };
            match self.visits.get(name) {
                None => path.push(self.enter(next)),
                Some(Visit::Finished) => {}
                Some(Visit::OnPath) => {
                    for step in &path {
                        self.finish(step.entry);
                    }
                    let entries = path.iter().map(|step| step.entry);
                    let cycle = entries.skip_while(|entry| entry.name.text() != name);
                    return Some(cycle.collect());
                }
            }
        }
        None
    }

    fn enter(
        &mut self,
        entry: &'g Entry<'a>,
    ) -> Step<'g, 'a, impl Iterator<Item = &'a str> + use<'g, 'a>> {
        self.visits.insert(entry.name.text(), Visit::OnPath);
        Step {
            entry,
            unfollowed: entry.named(),
        }
    }

    fn finish(&mut self, entry: &Entry<'a>) {
        self.visits.insert(entry.name.text(), Visit::Finished);
    }
}
