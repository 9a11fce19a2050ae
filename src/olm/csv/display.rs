//! The fields of a CSV that OperatorHub and the console show, and that OLM does not act on.

use super::Csv;
use crate::yaml::Node;

impl<'a> Csv<'a> {
    pub fn display_name(&self) -> Node<'a> {
        self.spec.get("displayName")
    }

    /// Markdown for the operator's page.
    pub fn description(&self) -> Node<'a> {
        self.spec.get("description")
    }

    pub fn provider_name(&self) -> Node<'a> {
        self.spec.at("provider.name")
    }

    pub fn keyword_list(&self) -> Node<'a> {
        self.spec.get("keywords")
    }

    pub fn maintainer_list(&self) -> Node<'a> {
        self.spec.get("maintainers")
    }

    pub fn maintainers(&self) -> impl Iterator<Item = Maintainer<'a>> + use<'a> {
        self.maintainer_list().items().map(|entry| Maintainer {
            name: entry.get("name"),
            email: entry.get("email"),
        })
    }

    pub fn link_list(&self) -> Node<'a> {
        self.spec.get("links")
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'a>> + use<'a> {
        self.link_list().items().map(|entry| Link {
            name: entry.get("name"),
            url: entry.get("url"),
        })
    }

    /// The field `icon`, which is a list in spite of its name.
    pub fn icon_list(&self) -> Node<'a> {
        self.spec.get("icon")
    }

    pub fn icons(&self) -> impl Iterator<Item = Icon<'a>> + use<'a> {
        self.icon_list().items().map(|node| Icon {
            node,
            base64_data: node.get("base64data"),
            media_type: node.get("mediatype"),
        })
    }
}

/// An entry of `maintainers`.
pub struct Maintainer<'a> {
    pub name: Node<'a>,
    pub email: Node<'a>,
}

/// An entry of `links`.
pub struct Link<'a> {
    pub name: Node<'a>,
    pub url: Node<'a>,
}

/// An entry of `icon`.
pub struct Icon<'a> {
    pub node: Node<'a>,
    pub base64_data: Node<'a>,
    pub media_type: Node<'a>,
}
