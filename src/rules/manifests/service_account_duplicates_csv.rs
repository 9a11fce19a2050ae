use crate::kube::Subject;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "service-account-duplicates-csv",
    severity: Warning,
    summary: "A shipped ServiceAccount has the name that a deployment runs as",
    doc: "\
OLM creates that account from the CSV's permissions, and `operator-sdk` refuses a bundle that ships it too. OLM itself
accepts the bundle, so this is a warning.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    for object in cx
        .operator
        .objects
        .iter()
        .filter(|object| object.kind == Subject::ACCOUNT)
    {
        let Some(workload) = cx
            .operator
            .workloads
            .iter()
            .find(|workload| workload.pod.get("serviceAccountName").text() == object.name)
        else {
            continue;
        };
        let is_created = cx
            .operator
            .grants
            .permissions
            .iter()
            .any(|permission| permission.account.text() == object.name);
        let help = if is_created {
            "remove the manifest"
        } else {
            "give the account an entry in `permissions`, and remove the manifest"
        };
        let draft = Draft::new(
            object.node.at("metadata.name"),
            format!("{object} is shipped and also named in the CSV"),
            help,
        );
        out.report(
            draft
                .related(workload.account_node(), "named here")
                .about(object.name)
                .effect("operator-sdk refuses the bundle"),
        );
    }
}
