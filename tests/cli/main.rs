//! Runs the real binary.

mod can_i;
mod check;
mod explain;
mod images;
mod inputs;
mod manifests;
mod rules;
mod support;
