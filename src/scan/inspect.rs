//! Gathers what registries know of a package's images, before any rule runs.

use itertools::Itertools;

use super::Run;
use crate::kube::Image;
use crate::operator::Operator;
use crate::operator::inspection::{Inspected, Inspection};
use crate::outcome::Failure;

impl Run<'_> {
    pub(super) fn inspect(&self, bundles: &[&Operator], failures: &mut Vec<Failure>) -> Inspected {
        let named = bundles.iter().flat_map(|bundle| {
            bundle
                .containers()
                .map(|container| container.image)
                .chain(bundle.related_images())
        });
        let references = named
            .map(|image| image.text())
            .filter(|text| Image::fault(text).is_none())
            .unique()
            .collect_vec();
        let images = self.map_on(true, &references, |reference| {
            self.inspector.image(reference)
        });
        let mut inspected = Inspected::default();
        for (reference, inspection) in references.into_iter().zip(images) {
            if let Inspection::Failed(cause) = &*inspection {
                failures.push(Failure::new(reference, cause));
            }
            inspected.images.insert(reference.to_owned(), inspection);
        }
        let tags = |bundle: &&Operator| {
            let (image, version) = (bundle.own_image()?, bundle.version.as_ref()?);
            let tags = self.inspector.tags(
                image.text(),
                image.repository,
                inspected.found(image.text())?,
                version,
            );
            Some((
                bundle.input.source.clone(),
                tags.map_err(|error| Failure::new(image.repository, error)),
            ))
        };
        let tags = self.map_on(true, bundles, tags);
        for (source, tags) in tags.into_iter().flatten() {
            match tags {
                Ok(tags) => inspected.tags.extend(tags.map(|tags| (source, tags))),
                Err(failure) => {
                    inspected.without_tags.push(source);
                    failures.push(failure);
                }
            }
        }
        inspected
    }
}
