//! Runs the real binary.

mod archives;
mod can_i;
mod catalogs;
mod check;
mod diff;
mod explain;
mod images;
mod inputs;
mod inspect;
mod manifests;
mod network;
mod profiles;
mod rules;
mod support;
