//! Gathers what registries know of a package's images, before any rule runs.

use itertools::Itertools;

use super::run::Run;
use super::workers::Work;
use crate::kube::Image;
use crate::operator::Operator;
use crate::operator::inspection::{Inspected, Inspection, Tags};
use crate::outcome::Failure;

impl Run<'_> {
    pub(super) fn inspect(
        &self,
        operators: &[&Operator],
        failures: &mut Vec<Failure>,
    ) -> Inspected {
        let mut inspected = Inspected::default();
        let references = references(operators);
        let inspections = self.workers.map(Work::Waiting, &references, |reference| {
            self.inspector.image(reference)
        });
        for (reference, inspection) in references.into_iter().zip(inspections) {
            if let Inspection::Failed(cause) = &*inspection {
                failures.push(Failure::new(reference, cause));
            }
            inspected.images.insert(reference.to_owned(), inspection);
        }
        let tags = self.workers.map(Work::Waiting, operators, |operator| {
            self.release_tags(operator, &inspected)
        });
        for (operator, tags) in operators.iter().zip(tags) {
            let source = operator.input.source.clone();
            match tags {
                Ok(Some(tags)) => {
                    inspected.tags.insert(source, tags);
                }
                Ok(None) => {}
                Err(failure) => {
                    inspected.without_tags.push(source);
                    failures.push(failure);
                }
            }
        }
        inspected
    }

    fn release_tags(
        &self,
        operator: &Operator,
        inspected: &Inspected,
    ) -> Result<Option<Tags>, Failure> {
        let (Some(image), Some(version)) = (operator.own_image(), &operator.version) else {
            return Ok(None);
        };
        let Some(found) = inspected.found(image.text()) else {
            return Ok(None);
        };
        self.inspector
            .tags(image.text(), image.repository, found, version)
            .map_err(|error| Failure::new(image.repository, error))
    }
}

/// A malformed reference is a rule's to report, and is never sent anywhere.
fn references<'a>(operators: &[&Operator<'a>]) -> Vec<&'a str> {
    let mut images = Vec::new();
    for operator in operators {
        images.extend(operator.containers().map(|container| container.image));
        images.extend(operator.related_images());
    }
    images
        .iter()
        .map(Image::text)
        .filter(|text| Image::fault(text).is_none())
        .unique()
        .collect()
}
