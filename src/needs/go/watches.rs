//! The types that controller-runtime is told to watch.

use tree_sitter::Node;

use super::Program;
use super::syntax::{Unit, children, descendants, field, unwrapped};
use crate::needs::{Evidence, Need, Needs, OwnedRule, Reach};

pub fn collect<'a>(program: &Program<'a>, unit: &Unit<'a>, found: &mut Needs) {
    for object in descendants(unit.root()).filter_map(|node| watched_object(unit, node)) {
        let resolved = unit
            .type_of(object)
            .and_then(|(package, kind)| Some((kind, program.resource_of(package, kind)?)));
        let Some((kind, resource)) = resolved else {
            found.unresolved_watches += 1;
            continue;
        };
        let verbs = vec!["list".into(), "watch".into()];
        found.needs.push(Need {
            rule: OwnedRule {
                verbs,
                groups: vec![resource.group],
                resources: vec![resource.plural],
                ..OwnedRule::default()
            },
            evidence: Evidence::Watch(kind.to_owned()),
            reach: if resource.is_cluster_scoped {
                Reach::Cluster
            } else {
                Reach::Watched
            },
            place: unit.place(object),
        });
    }
}

/// The object that `call` watches, if it is such a call.
fn watched_object<'t>(unit: &Unit, call: Node<'t>) -> Option<Node<'t>> {
    let callee = field(call, "function")?;
    let method = unit.text(field(callee, "field")?);
    if ![
        "For",
        "Owns",
        "Watches",
        "WatchesMetadata",
        "WatchesRawSource",
        "Watch",
    ]
    .contains(&method)
        || is_webhook(unit, callee)
    {
        return None;
    }
    let argument = unwrapped(*children(field(call, "arguments")?).first()?);
    let is_source = |name: &str| {
        field(argument, name).is_some_and(|node| unit.text(node).starts_with("source."))
    };
    let is_kind = unit.text(argument).starts_with("source.Kind");
    if is_source("type") {
        unit.keyed(field(argument, "body")?, "Type")
    } else if is_kind {
        children(field(argument, "arguments")?).get(1).copied()
    } else {
        // `Watch` is a common name, and a raw source may be a channel.
        (!is_source("function") && !["Watch", "WatchesRawSource"].contains(&method))
            .then_some(argument)
    }
}

/// The webhook builder has a `For` too, which starts no watch.
fn is_webhook(unit: &Unit, callee: Node) -> bool {
    let root = std::iter::successors(Some(callee), |node| {
        field(*node, "operand").or(field(*node, "function"))
    })
    .last();
    let declared = root
        .into_iter()
        .flat_map(|root| unit.local_declarations(root))
        .filter_map(|declaration| declaration.value);
    declared
        .chain([callee])
        .any(|node| unit.text(node).contains("WebhookManagedBy"))
}
