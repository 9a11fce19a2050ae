//! Files and threads, with nothing particular to operators.

pub mod atomic;
pub mod disk;
pub mod gate;
pub mod memo;
