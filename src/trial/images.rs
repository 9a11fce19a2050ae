//! Chooses and fetches the image of each container. All the modes share them.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::image::Image;
use super::sandbox::Sandbox;
use super::{Options, build_info};
use crate::discover::Target;
use crate::kube::Workload;
use crate::observed::BuiltAs;
use crate::operator::{Operator, is_stock_sidecar};
use crate::registry::Registries;

pub struct Images {
    /// By the reference in the manifests. An error says why that image is not run.
    by_reference: HashMap<String, Result<Image, String>>,
    /// Why the trial cannot pass: an image that it set out to run could not be pulled.
    pub doubt: Option<String>,
}

/// What `--image` says.
#[derive(Clone)]
pub struct Replacement {
    /// An image of the manifests, or its repository. `None` for the operator's own.
    pub reference: Option<String>,
    pub source: String,
}

impl Replacement {
    pub fn is_for(&self, image: &crate::kube::Image) -> bool {
        let reference = self.reference.as_deref();
        reference == Some(image.text()) || reference == Some(image.repository)
    }
}

/// The workloads that a trial runs, the operator's own first.
pub fn running<'o, 'a>(operator: &'o Operator<'a>) -> impl Iterator<Item = &'o Workload<'a>> {
    let main = operator.main_workload();
    let others = operator.workloads.iter().filter(move |&workload| {
        !workload.is_task && !main.is_some_and(|main| std::ptr::eq(main, workload))
    });
    main.into_iter().chain(others).take(crate::limits::PODS)
}

impl Images {
    /// `is_previous` is for the version that is upgraded from, whose own image the user's build
    /// does not stand for.
    pub fn fetch(
        operator: &Operator,
        is_previous: bool,
        options: &Options,
        sandbox: &Sandbox,
        registries: &Registries,
    ) -> Result<Self> {
        let own = operator.own_image();
        let own = own.context("it has no deployment, so there is nothing to run")?;
        let mut doubt = None;
        let mut by_reference = HashMap::new();
        for container in running(operator).flat_map(|workload| &workload.containers) {
            let image = container.image;
            let reference = image.text();
            if by_reference.contains_key(reference) {
                continue;
            }
            let is_own = reference == own.text();
            let is_built_here = is_own && !is_previous;
            let given = options
                .images
                .iter()
                .find(|given| given.is_for(&image) || (is_built_here && given.reference.is_none()));
            let fetched = if is_built_here && let Some(binary) = &options.binary {
                Ok(Image::of_binary(binary, sandbox)
                    .with_context(|| format!("--binary {}", binary.display()))?)
            } else if let Some(Replacement { source, .. }) = given {
                Ok(Image::of_source(source, reference, sandbox, registries)
                    .with_context(|| format!("--image {}", Target::redacted(source)))?)
            } else if is_own {
                Ok(Image::pull(reference, sandbox, registries)
                    .with_context(|| format!("the image {}", Target::redacted(reference)))?)
            } else if is_stock_sidecar(image.name()) && !container.is_init {
                Err("it is a stock sidecar".to_owned())
            } else if options.binary.is_some() {
                Err("with --binary, no other image is pulled".to_owned())
            } else {
                Image::pull(reference, sandbox, registries).map_err(|error| {
                    if !registries.network.is_offline {
                        let image = Target::redacted(reference);
                        doubt.get_or_insert(format!("it ran without the image {image}"));
                    }
                    format!("{error:#}")
                })
            };
            by_reference.insert(reference.to_owned(), fetched);
        }
        Ok(Self {
            by_reference,
            doubt,
        })
    }

    pub fn get(&self, reference: &str) -> Result<&Image, &str> {
        match self.by_reference.get(reference) {
            Some(fetched) => fetched.as_ref().map_err(String::as_str),
            None => Err("the manifests do not name its image"),
        }
    }

    /// What the program in the operator's own image says of its release.
    pub fn built_as(&self, operator: &Operator) -> Option<BuiltAs> {
        let container = operator.own_container()?;
        let image = self.get(container.image.text()).ok()?;
        if image.binary.is_some() {
            return None;
        }
        let command = container.node.get("command").texts();
        let entrypoint = image.config.entrypoint.iter().flatten();
        let mut words = command.into_iter().chain(entrypoint.map(String::as_str));
        build_info::read(&image.program(words.next()?)?)
    }
}
