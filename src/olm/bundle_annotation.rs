//! The annotations by which `metadata/annotations.yaml` describes a bundle.

use super::bundle_annotation_key;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BundleAnnotation {
    MediaType,
    Package,
    /// Names that are separated by commas.
    Channels,
    DefaultChannel,
    /// The folder, in the bundle's image, that holds the manifests.
    ManifestsFolder,
    /// The folder, in the bundle's image, that holds the metadata.
    MetadataFolder,
}

impl BundleAnnotation {
    /// The end of its key. Fingerprints hold this, so it never changes.
    pub fn short_name(self) -> &'static str {
        match self {
            Self::MediaType => "mediatype.v1",
            Self::Package => "package.v1",
            Self::Channels => "channels.v1",
            Self::DefaultChannel => "channel.default.v1",
            Self::ManifestsFolder => "manifests.v1",
            Self::MetadataFolder => "metadata.v1",
        }
    }

    pub fn key(self) -> String {
        bundle_annotation_key(self.short_name())
    }
}
