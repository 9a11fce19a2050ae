//! Writes one package's lines of the account.

use std::sync::Arc;

use super::candidate::{Candidate, Content};
use super::roles::{Roles, Units};
use crate::operator::Package;
use crate::outcome::{
    EVERY_RULE, EnabledRules, Finding, Identity, LeftOut, Role, RuleRecord, RuleRun, Skip,
    UnitKind, UnitRecord,
};
use crate::rules::Settings;

const NOT_PULLED: &str = "the catalog only names the bundle's image; --pull reads it";

/// The candidates in their order, then the catalogs, then the folder.
pub struct Records {
    units: Vec<UnitRecord>,
    /// The package is nothing but a catalog's objects of other schemas.
    is_nameless: bool,
}

impl Records {
    pub fn of(package: &Package, units: &Units, roles: &Roles) -> Self {
        let mut records = Vec::new();
        for (candidate, role) in units.candidates.iter().zip(&roles.candidates) {
            records.push(of_candidate(candidate, role, units.is_named_by_folder));
        }
        for ((part, catalog), role) in units
            .parts
            .iter()
            .zip(&package.catalogs)
            .zip(&roles.catalogs)
        {
            let mut record = UnitRecord::new(
                &part.catalog.source,
                &part.catalog.place,
                UnitKind::Catalog,
                role.clone(),
            );
            record.name.clone_from(&catalog.input.label);
            record.other_labels.clone_from(&catalog.input.other_labels);
            if catalog.is_complete() {
                record.identity = Identity::Known;
            } else if *role == Role::Checked {
                record.record.skips.push(Skip::new(
                    EVERY_RULE,
                    "one of the catalog's files could not be read",
                ));
            }
            records.push(record);
        }
        if let (Some(folder), Some(role)) = (units.folder, &roles.folder) {
            let mut record = UnitRecord::new(
                &folder.path.display().to_string(),
                &folder.place,
                UnitKind::PackageFolder,
                role.clone(),
            );
            // Such a package may have versions that only its catalogs list.
            let lacks_catalogs = package.uses_fbc()
                && package
                    .catalogs
                    .iter()
                    .all(|catalog| catalog.template.is_some());
            record.identity = if lacks_catalogs {
                Identity::OnlyPackage
            } else {
                Identity::Known
            };
            records.push(record);
        }
        for record in &mut records {
            record.package = package.name.to_owned();
        }
        Self {
            units: records,
            is_nameless: package.name.is_empty() && units.candidates.is_empty(),
        }
    }

    /// What the rules made of the candidate at `at`.
    pub fn add_run(
        &mut self,
        at: usize,
        rules: &Arc<EnabledRules>,
        settings: &Settings,
        record: RuleRecord,
    ) {
        let needs = settings.needs.as_ref().map(|needs| needs.needs.len());
        self.units[at].run = Some(RuleRun {
            rules: rules.clone(),
            needs,
        });
        self.units[at].record = record;
    }

    /// What the rules about the whole package made of it; `None` if they failed to run.
    pub fn add_package_run(&mut self, rules: &Arc<EnabledRules>, shared: Option<RuleRecord>) {
        let shared = shared.unwrap_or_else(|| RuleRecord {
            idle: rules.of_package.clone(),
            ..RuleRecord::default()
        });
        for unit in self
            .units
            .iter_mut()
            .filter(|unit| unit.role == Role::Checked)
        {
            if !unit.is_operator() {
                unit.run = Some(RuleRun {
                    rules: rules.clone(),
                    needs: None,
                });
            }
            unit.record.idle.extend(&shared.idle);
            unit.record.idle.extend(
                shared
                    .skips
                    .iter()
                    .filter(|skip| skip.source.is_none())
                    .map(|skip| skip.rule),
            );
        }
        // A skip that names no unit goes to the last one, which stands for the most.
        for skip in shared.skips {
            let mut checked = self.units.iter_mut().filter(|unit| unit.run.is_some());
            if let Some(unit) = checked.rfind(|unit| {
                skip.source
                    .as_ref()
                    .is_none_or(|source| *source == unit.source)
            }) {
                unit.record.skips.push(skip);
            }
        }
    }

    pub fn finish(mut self, findings: &[Finding]) -> Vec<UnitRecord> {
        if self.is_nameless && findings.is_empty() {
            for unit in self
                .units
                .iter_mut()
                .filter(|unit| unit.role == Role::Checked)
            {
                unit.role = Role::PassedOver(LeftOut::NoPackage);
                unit.run = None;
            }
        }
        self.units
    }
}

fn of_candidate(candidate: &Candidate, role: &Role, is_named_by_folder: bool) -> UnitRecord {
    let mut record = UnitRecord::new(
        &candidate.source,
        candidate.place,
        candidate.kind,
        role.clone(),
    );
    record.name = candidate.name().to_owned();
    record.is_listed_only = candidate.listed_as.is_some();
    let has_package =
        is_named_by_folder || record.is_listed_only || candidate.certain_package().is_some();
    let has_name = candidate
        .operator()
        .is_some_and(|operator| !operator.lacks_csv())
        || !record.name.is_empty();
    record.identity = match (has_package, has_name) {
        (true, true) => Identity::Known,
        (true, false) => Identity::OnlyPackage,
        (false, _) => Identity::Unknown,
    };
    if *role == Role::Checked && matches!(candidate.content, Content::NotPulled) {
        record.record.skips.push(Skip::new(EVERY_RULE, NOT_PULLED));
    }
    record
}
