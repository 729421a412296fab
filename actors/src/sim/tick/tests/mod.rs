//! The region as a state machine, on the real-time clock's rules but with no clock.

mod rig;
mod tickets;
mod transfers;
