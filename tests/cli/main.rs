//! Runs the real binary.

mod archives;
mod baselines;
mod browser;
mod can_i;
mod catalogs;
mod check;
mod config;
mod diff;
mod explain;
mod fingerprints;
mod fixes;
mod formats;
mod images;
mod inputs;
mod inspect;
mod limits;
mod manifests;
mod network;
mod profiles;
mod rules;
mod since;
mod support;
