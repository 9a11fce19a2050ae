//! Runs the real binary.

mod can_i;
mod check;
mod images;
mod inputs;
mod rules;
mod support;
