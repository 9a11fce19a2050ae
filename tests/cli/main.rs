//! Runs the real binary.

mod can_i;
mod check;
mod diff;
mod explain;
mod images;
mod inputs;
mod manifests;
mod profiles;
mod rules;
mod support;
