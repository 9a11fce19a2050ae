//! One version of a package, with whatever could be read of it.

use semver::Version;

use super::plan::Member;
use super::selection::Change;
use super::setup::Setup;
use crate::discover::{Found, Place};
use crate::olm::{Form, folder_version};
use crate::operator::{Absence, MissingVersion, Operator};
use crate::outcome::{Failure, UnitKind};
use crate::system::disk;

pub struct Candidate<'a> {
    pub source: String,
    pub place: &'a Place,
    pub kind: UnitKind,
    pub setup: &'a Setup,
    pub is_in_target: bool,
    /// A target names it by itself.
    pub is_named: bool,
    pub change: Change,
    /// Only a catalog supplies it. This is its name there, which is empty in a template.
    pub listed_as: Option<&'a str>,
    /// By its folder's name or its catalog's entry, for when it cannot say itself.
    pub stated_version: Option<Version>,
    pub content: Content<'a>,
}

#[derive(Clone, Copy)]
pub enum Content<'a> {
    Read(&'a Operator<'a>),
    Failed(&'a Failure),
    /// A catalog names its image, and that was not pulled.
    NotPulled,
}

impl<'a> From<&'a Result<Operator<'a>, Failure>> for Content<'a> {
    fn from(read: &'a Result<Operator<'a>, Failure>) -> Self {
        match read {
            Ok(operator) => Self::Read(operator),
            Err(failure) => Self::Failed(failure),
        }
    }
}

impl<'a> Candidate<'a> {
    pub fn of_member(member: &'a Member, content: Content<'a>) -> Self {
        let stated_version = match &member.unit.found {
            Found::Bundle(bundle) => folder_version(&disk::real_name(&bundle.version_folder())),
            _ => None,
        };
        Self {
            source: member.unit.source.clone(),
            place: &member.unit.place,
            kind: member.kind(),
            setup: &member.setup,
            is_in_target: member.is_in_target,
            is_named: member.is_named,
            change: member.change,
            listed_as: None,
            stated_version,
            content,
        }
    }

    pub fn operator(&self) -> Option<&'a Operator<'a>> {
        match self.content {
            Content::Read(operator) => Some(operator),
            Content::Failed(_) | Content::NotPulled => None,
        }
    }

    pub fn name(&self) -> &'a str {
        match self.operator() {
            Some(operator) if !operator.lacks_csv() => operator.name,
            _ => self.listed_as.unwrap_or(""),
        }
    }

    pub fn version(&self) -> Option<&Version> {
        self.operator()
            .and_then(|operator| operator.version.as_ref())
            .or(self.stated_version.as_ref())
    }

    /// Whether its CSV, its annotations or any other file could not be read.
    pub fn is_broken(&self) -> bool {
        match self.content {
            Content::Read(operator) => operator.ensure_whole().is_err(),
            Content::Failed(_) => true,
            Content::NotPulled => false,
        }
    }

    /// The package that it says it is of. `None` where that is a guess for want of a file.
    pub fn certain_package(&self) -> Option<&'a str> {
        let operator = self.operator()?;
        let is_certain = match operator.input.bundle_files() {
            Some(files) if files.declared_package().is_some() => true,
            Some(files) if files.form == Form::Bundle => false,
            _ => !self.is_broken(),
        };
        is_certain.then_some(operator.package)
    }

    /// What later versions cannot see of it, if anything.
    pub fn as_missing(&self) -> Option<MissingVersion<'a>> {
        let absence = match self.content {
            _ if self.is_broken() => Absence::Unreadable,
            Content::Read(operator) if operator.is_listing() => Absence::OnlyListing,
            // A template that names an image by digest most often means one of the folders.
            Content::NotPulled if self.stated_version.is_some() => Absence::NotPulled,
            _ => return None,
        };
        Some(MissingVersion {
            name: Some(self.name()).filter(|name| !name.is_empty()),
            version: self.version().cloned(),
            absence,
        })
    }
}
