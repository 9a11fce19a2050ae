//! The namespaces of one trial.

use crate::kube::Subject;
use crate::observed::Trial;
use crate::olm::Mode;
use crate::platform::Platform;
use crate::platform::pod_security::Level;
use crate::trial::Entrant;

const HOME: &str = "trial-operator";
const TARGETS: [&str; 2] = ["trial-target", "trial-target-2"];

pub struct Site<'a> {
    pub platform: Platform,
    pub pod_security: Option<Level>,
    pub apis: &'a [String],
    pub mode: Option<Mode>,
    /// Where the operator runs.
    pub home: String,
    /// Those of the OperatorGroup. Empty for all namespaces.
    pub targets: Vec<String>,
    /// Where a user would create the operator's resources.
    pub workspace: String,
}

impl<'a> Site<'a> {
    pub fn choose(entrant: &Entrant<'a>, mode: Option<Mode>) -> Self {
        let home = home(entrant, mode);
        let targets = match mode {
            None | Some(Mode::Own) => vec![home.clone()],
            Some(Mode::Single) => vec![TARGETS[0].to_owned()],
            Some(Mode::Multi) => TARGETS.map(String::from).into(),
            Some(Mode::All) => Vec::new(),
        };
        let workspace = match mode {
            Some(Mode::Own) => home.clone(),
            _ => TARGETS[0].to_owned(),
        };
        Self {
            platform: entrant.platform,
            pod_security: entrant.pod_security,
            apis: entrant.apis,
            mode,
            home,
            targets,
            workspace,
        }
    }

    pub fn new_trial(&self) -> Trial {
        Trial {
            mode: self.mode,
            namespace: self.home.clone(),
            targets: self.targets.clone(),
            ..Trial::default()
        }
    }
}

/// The namespace that the operator's author had in mind, where anything shows one.
fn home(entrant: &Entrant, mode: Option<Mode>) -> String {
    let operator = entrant.operator;
    let account = operator.main_workload().map_or("", |main| main.account());
    if operator.is_applied_directly() {
        let stated = entrant.namespace.or(operator.namespace_of(account));
        return stated.unwrap_or("default").to_owned();
    }
    // A shipped binding reaches the account only in the namespace that it names.
    let bindings = operator.grants.bindings.iter();
    let mut subjects = bindings.flat_map(|binding| &binding.subjects);
    let bound = subjects.find(|subject| {
        subject.kind == Subject::ACCOUNT && subject.name == account && !subject.namespace.is_empty()
    });
    let usual = match mode {
        Some(Mode::All) => entrant.platform.global_namespace(),
        _ => HOME,
    };
    let named = entrant.namespace.map(String::from);
    named
        .or(operator.suggested_namespace())
        .unwrap_or(bound.map_or(usual, |subject| subject.namespace).to_owned())
}
